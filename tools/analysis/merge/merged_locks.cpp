#include "tools/analysis/merge/merged_locks.h"

#include "tools/analysis/merge/merged_fields.h"

namespace arcprof::analysis {
namespace {

void put_code_place(Fields& out, const profile::CodePlace& place) {
  out.text(place.symbol).text(place.file).number(place.line);
}

profile::CodePlace take_code_place(RecordReader& in) {
  return {in.text(), in.text(), in.number(~std::uint32_t{0})};
}

}  // namespace

std::vector<Fields> lock_fields(const profile::Locks& locks) {
  std::vector<Fields> records;
  for (const auto& [name, lock] : locks) {
    for (const auto& [user, figures] : lock.users) {
      Fields& out = records.emplace_back();
      out.number(static_cast<unsigned>(name.kind)).text(name.variable).number(name.offset);
      out.text(name.object).number(name.address);
      for (const auto* place : {&name.first_taken, &user.place, &user.waker})
        put_code_place(out, *place);
      for (const double amount : {lock.instances, figures.acquisitions, figures.contended,
                                  figures.waited_ns, figures.held_ns, figures.blame_ns}) {
        out.number(amount_of(amount));
      }
      out.number(pack(figures.held_estimated));
    }
  }
  return records;
}

void take_lock_user(RecordReader& in, profile::Locks& locks) {
  constexpr std::uint64_t kAny = ~std::uint64_t{0};
  profile::Lock& lock = locks[{in.number(profile::LockKind::kCondition), in.text(), in.number(kAny),
                               in.text(), in.number(kAny), take_code_place(in)}];
  profile::LockFigures& figures = lock.users[{take_code_place(in), take_code_place(in)}];
  for (double* amount : {&lock.instances, &figures.acquisitions, &figures.contended,
                         &figures.waited_ns, &figures.held_ns, &figures.blame_ns}) {
    *amount = take_amount(in);
  }
  take_flags(in, figures.held_estimated);
}

}  // namespace arcprof::analysis
