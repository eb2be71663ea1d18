// For the files that users type, which editors save in many ways. It needs LLVM's support library.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <string>

namespace arcprof {

// UTF-8, with plain spaces and line ends.
inline std::string plain_text(llvm::StringRef bytes) {
  const llvm::ArrayRef<char> raw(bytes.begin(), bytes.end());
  std::string converted;
  if (llvm::hasUTF16ByteOrderMark(raw) && llvm::convertUTF16ToUTF8String(raw, converted)) {
    bytes = converted;
  }
  std::string text;
  while (!bytes.empty()) {
    if (bytes.consume_front("\r\n") || bytes.consume_front("\r")) {
      text += '\n';
    } else if (bytes.consume_front("\t") || bytes.consume_front("\u00a0")) {
      text += ' ';
    } else if (!bytes.consume_front("\ufeff")) {  // joined files have one in the middle
      text += bytes.front();
      bytes = bytes.drop_front();
    }
  }
  return text;
}

// A # inside a word belongs to it, as in {lambda()#1}.
inline llvm::StringRef without_comment(llvm::StringRef line) {
  return line.take_front(1) == "#" ? "" : line.split(" #").first.trim();
}

}  // namespace arcprof
