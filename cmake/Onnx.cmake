# The classes for model/onnx.proto, as "fieldmark/model/onnx.pb.h" in the namespace fieldmark::onnx.
find_package(Protobuf REQUIRED)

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
target_link_libraries(fieldmark_onnx PUBLIC protobuf::libprotobuf-lite)
target_link_libraries(fieldmark_model PUBLIC fieldmark_onnx)
