// Functions whose demangled names cannot be taken apart as text. Each is called once.
#include <concepts>
#include <type_traits>

volatile int sink;

template <typename T>
[[gnu::noinline]] void trailing(T value)
  requires std::integral<T>
{
  sink = value;
}

[[gnu::noinline]] void abbreviated(std::convertible_to<long> auto value) { sink = value + 1; }

template <typename T>
[[gnu::noinline]] std::enable_if_t<(sizeof(T) > 2)> compared(T value) {
  sink = value + 2;
}

int main() {
  const auto generic = [](const auto& value) __attribute__((noinline)) { sink = value + 3; };
  trailing(sink);
  abbreviated(sink);
  compared(sink);
  generic(sink + 1);
}
