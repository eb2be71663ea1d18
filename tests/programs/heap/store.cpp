// A small key-value store. -DCOPY plants one more string for each request, -DONCE one in all,
// and -DINLINE only moves code.
#include <fcntl.h>
#include <unistd.h>

#include <cstddef>
#include <string>
#include <vector>

#ifdef INLINE
#define HELPER [[gnu::always_inline]] inline
#else
#define HELPER [[gnu::noinline]]
#endif

struct Slice {
  const char* data;
  std::size_t size;

  [[nodiscard]] std::string to_string() const { return {data, size}; }  // to_string's line
};

const void* volatile seen;
int log_file = -1;

HELPER void make_key(std::size_t size) {
  const std::vector<char> key(size);  // the key's line
  seen = key.data();
}

[[gnu::noinline]] void add(const Slice& value) {
  make_key(value.size);
#ifdef COPY
  const std::string copy = value.to_string();  // the planted line
  seen = copy.data();
#endif
  seen = value.data;
}

[[gnu::noinline]] void log_line(const char* text) {
  if (write(log_file, text, 1) != 1) _exit(1);
}

[[gnu::noinline]] void handle_request(const Slice& value) {
  log_line("<");
  add(value);
  log_line(">");
  seen = nullptr;
}

[[gnu::noinline]] void audio_callback(const Slice& value) { seen = value.data + 1; }

int main() {
  log_file = open("/dev/null", O_WRONLY);
  const std::string text(100, 'x');
#ifdef ONCE
  const std::string other(100, 'y');
  seen = other.data();
#endif
  for (int request = 0; request < 20000; ++request) {
    handle_request({text.data(), text.size() - request % 2});
    audio_callback({text.data(), text.size()});
  }
}
