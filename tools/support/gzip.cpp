#include "tools/support/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace arcprof {
namespace {

constexpr int kGzipWrapper = 16;
constexpr int kMemoryLevel = 8;
constexpr std::size_t kPiece = 1 << 15;

}  // namespace

Gzip::Gzip() : stream_(std::make_unique<z_stream>()) {
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kGzipWrapper, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

Gzip::~Gzip() { deflateEnd(stream_.get()); }

void Gzip::add(std::string_view bytes) {
  for (std::size_t start = 0; start < bytes.size(); start += kPiece) {
    compress(bytes.substr(start, kPiece), Z_NO_FLUSH);
  }
}

std::string Gzip::finish() {
  compress({}, Z_FINISH);
  return std::move(compressed_);
}

void Gzip::compress(std::string_view bytes, int flush) {
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  std::array<char, kPiece> buffer{};
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_->avail_out = buffer.size();
    deflate(stream_.get(), flush);  // it fails only on misuse
    compressed_.append(buffer.data(), buffer.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

}  // namespace arcprof
