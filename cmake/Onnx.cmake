# The classes for model/onnx.proto, as "fieldmark/model/onnx.pb.h" in the namespace fieldmark::onnx.
find_package(Protobuf REQUIRED)
find_library(PROTOBUF_ARCHIVE libprotobuf-lite.a REQUIRED)

set(onnx_folder ${PROJECT_BINARY_DIR}/generated/protobuf)
set(onnx_classes ${onnx_folder}/fieldmark/model/onnx.pb.cc ${onnx_folder}/fieldmark/model/onnx.pb.h)
file(MAKE_DIRECTORY ${onnx_folder})
add_custom_command(
  OUTPUT ${onnx_classes}
  COMMAND protobuf::protoc --cpp_out=${onnx_folder} --proto_path=${PROJECT_SOURCE_DIR}/src fieldmark/model/onnx.proto
  DEPENDS src/fieldmark/model/onnx.proto
  VERBATIM)

add_library(fieldmark_onnx STATIC ${onnx_classes})
target_include_directories(fieldmark_onnx SYSTEM PUBLIC ${onnx_folder})
# SentencePiece's library exports an older protobuf under the same names. Ours is linked whole, so that it takes
# nothing from that one, and kept private, so that SentencePiece takes nothing from ours.
target_link_libraries(fieldmark_onnx PUBLIC "$<LINK_LIBRARY:WHOLE_ARCHIVE,${PROTOBUF_ARCHIVE}>")
target_link_options(fieldmark_onnx INTERFACE
  "LINKER:--exclude-libs,libprotobuf-lite.a:libfieldmark_onnx.a:libfieldmark_model.a")
target_link_libraries(fieldmark_model PUBLIC fieldmark_onnx)
