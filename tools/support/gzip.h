#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace arcprof {

// Compresses piece by piece, so that the plain bytes are never all in memory.
class Gzip {
 public:
  Gzip();
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  Gzip(Gzip&&) = delete;
  Gzip& operator=(Gzip&&) = delete;
  ~Gzip();

  void add(std::string_view bytes);
  std::string finish();

 private:
  void compress(std::string_view bytes, int flush);

  std::unique_ptr<z_stream_s> stream_;
  std::string compressed_;
};

}  // namespace arcprof
