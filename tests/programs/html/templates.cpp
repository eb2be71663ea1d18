// Namesakes with very long names, and a function that reaches malloc through the C++ library.
namespace {
volatile long sink;
}

namespace company::project {

template <typename... Parts>
struct std_vector_like {};

template <typename Part>
using Triple = std_vector_like<Part, Part, Part>;
using Long = Triple<Triple<Triple<Triple<Triple<int>>>>>;

template <typename Tree>
struct DocumentBuilder {
  template <typename Value>
  [[gnu::noinline]] static void handle_value(Value /*value*/) {
    sink = sink + sizeof(Value);
  }
};

}  // namespace company::project

extern "C" [[gnu::noinline]] void fill_vector() {
  for (int i = 0; i < 5000000; i++) {
    long* volatile block = new long;
    delete block;
  }
}

int main() {
  using Builder = company::project::DocumentBuilder<company::project::Long>;
  Builder::handle_value(1.5);
  Builder::handle_value(true);
  Builder::handle_value(7L);
  fill_vector();
}
