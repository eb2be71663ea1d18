#include <csignal>
#include <string>
#include <vector>

namespace shop {

volatile unsigned long sink;

[[gnu::noinline]] void add(const std::string& item) { sink = item.size(); }
[[gnu::noinline]] void add(const std::vector<std::string>& items) { sink = items.size(); }

}  // namespace shop

int main(int argc, char** /*argv*/) {
  if (argc > 1) std::raise(SIGKILL);
  shop::add(std::string("tea"));
  shop::add(std::vector<std::string>(2));
}
