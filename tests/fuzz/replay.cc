// Stands in for libFuzzer in a build that lacks it: runs a target once on each file named.

#include <cstdint>
#include <fstream>
#include <iterator>
#include <span>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int count, char** arguments) {
  for (const char* path : std::span(arguments, count).subspan(1)) {
    std::ifstream file(path, std::ios::binary);
    if (!file) return 1;
    const std::vector<uint8_t> input(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
  return 0;
}
