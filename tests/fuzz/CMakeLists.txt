include(CheckCXXSourceRuns)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
list(JOIN sanitizers " " CMAKE_REQUIRED_FLAGS)
check_cxx_source_runs("extern \"C\" const char* __asan_default_options() { return \"detect_leaks=0\"; } int main() {}"
  FIELDMARK_HAS_SANITIZERS)
if(NOT FIELDMARK_HAS_SANITIZERS)
  message(STATUS "The readers are not fuzzed: this compiler's AddressSanitizer or UBSan is missing or does not run")
  return()
endif()

add_library(fuzz_settings INTERFACE)
target_compile_options(fuzz_settings INTERFACE ${sanitizers} -O0)
# Under the sanitizer Eigen would otherwise allocate in another way than it does in the parts.
target_compile_definitions(fuzz_settings INTERFACE _GLIBCXX_ASSERTIONS EIGEN_MALLOC_ALREADY_ALIGNED=1)
target_link_options(fuzz_settings INTERFACE ${sanitizers})
target_link_libraries(fuzz_settings INTERFACE fieldmark_store fieldmark_model fieldmark_llm)

# The readers once more, instrumented. The linker takes the rest from the parts. Each list is compiled as one
# file, which is far quicker, so its private names must differ.
set(data_readers data/bmp.cpp data/csv.cpp data/idx_file.cpp data/npy.cpp data/number.cpp data/table.cpp data/text.cpp)
set(other_readers
  encoder/clip_config.cpp encoder/clip_tokenizer.cpp encoder/clip_words.cpp encoder/packing.cpp
  encoder/siglip_config.cpp encoder/tokenizer.cpp encoder/tower_settings.cpp llm/protocol.cpp marks/answers.cpp
  marks/lexicon.cpp model/onnx_rewrite.cpp runtime/safetensors.cpp store/classifier_file.cpp store/decisions.cpp)
foreach(group data_readers other_readers)
  list(TRANSFORM ${group} PREPEND ${PROJECT_SOURCE_DIR}/src/fieldmark/)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
add_library(fuzz_instrumented OBJECT ${data_readers} ${other_readers})
set_target_properties(fuzz_instrumented PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(fuzz_instrumented PRIVATE -fsanitize-coverage=trace-pc -Wno-subobject-linkage)
target_link_libraries(fuzz_instrumented PRIVATE fuzz_settings
  PkgConfig::vips PkgConfig::pixbuf PkgConfig::uchardet PkgConfig::sentencepiece PkgConfig::glib ZLIB::ZLIB)

add_executable(fuzz_readers main.cpp readers.cpp)
target_compile_definitions(fuzz_readers PRIVATE FIELDMARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_readers PRIVATE fuzz_instrumented fuzz_settings)
target_precompile_headers(fuzz_readers PRIVATE <string>)

add_test(NAME Fuzz.Readers COMMAND fuzz_readers 0.4)
