# The classes for model/onnx.proto, as "fieldmark/model/onnx.pb.h" in the namespace fieldmark::onnx.
set(onnx_folder ${PROJECT_BINARY_DIR}/generated/protobuf)
set(onnx_classes ${onnx_folder}/fieldmark/model/onnx.pb.cc ${onnx_folder}/fieldmark/model/onnx.pb.h)
file(MAKE_DIRECTORY ${onnx_folder})
add_custom_command(
  OUTPUT ${onnx_classes}
  COMMAND ${PROTOC} --cpp_out=${onnx_folder} --proto_path=${PROJECT_SOURCE_DIR}/src fieldmark/model/onnx.proto
  DEPENDS src/fieldmark/model/onnx.proto
  VERBATIM)

add_library(fieldmark_onnx STATIC ${onnx_classes})
target_include_directories(fieldmark_onnx SYSTEM PUBLIC $<BUILD_INTERFACE:${onnx_folder}>)
target_link_libraries(fieldmark_model PUBLIC fieldmark_onnx)
set_property(GLOBAL APPEND PROPERTY FIELDMARK_PARTS fieldmark_onnx)

if(PROTOBUF_ARCHIVE)
  # Debian's SentencePiece exports an older protobuf under the same names. Ours is linked whole, so that it takes
  # nothing from that one, and kept private, so that SentencePiece takes nothing from ours. The archive cannot go into
  # a shared object; Python.cmake says what the module does.
  set(is_not_module "$<NOT:$<BOOL:$<TARGET_PROPERTY:FIELDMARK_SHARED_PROTOBUF>>>")
  target_link_libraries(fieldmark_onnx INTERFACE "$<${is_not_module}:$<LINK_LIBRARY:WHOLE_ARCHIVE,${PROTOBUF_ARCHIVE}>>")
  target_link_options(fieldmark_onnx INTERFACE
    "LINKER:--exclude-libs,libprotobuf-lite.a:libfieldmark_onnx.a:libfieldmark_model.a")
else()
  # conda-forge's SentencePiece shares this library.
  target_link_libraries(fieldmark_onnx PUBLIC protobuf::libprotobuf-lite)
endif()
