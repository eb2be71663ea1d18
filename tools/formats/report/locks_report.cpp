// Which locks threads wait for, who holds them meanwhile, and who wakes whom.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "names/names.h"
#include "tools/analysis/views/lock_summary.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::LockSummary;
using profile::CodePlace;
using profile::LockFigures;
using profile::LockKind;

constexpr std::size_t kLocksListed = 15;
constexpr std::size_t kLocksExplained = 5;
constexpr std::size_t kUsersListed = 6;
constexpr double kNotableLockPercent = 1;

class LockWriter {
 public:
  LockWriter(const Results& results, const ReportOptions& options)
      : results_(results), options_(options) {
    for (LockSummary& lock : analysis::summarize_locks(results.profile)) {
      const bool is_condition = lock.name.kind == LockKind::kCondition;
      if (!is_condition) whole_.add(lock.figures);
      (is_condition ? conditions_ : locks_).push_back(std::move(lock));
    }
  }

  [[nodiscard]] std::string run() const {
    std::string text = summary() + list();
    for (const LockSummary& lock : first_of(locks_, kLocksExplained)) {
      const double share = percent(lock.figures.waited_ns, whole_.waited_ns);
      if (share > (is_cut() ? kNotableLockPercent : 0)) text += holders(lock);
    }
    for (const LockSummary& condition : first_of(conditions_, kLocksExplained))
      text += wakers(condition);
    return text + left_out(conditions_.size(), limit(kLocksExplained), "condition variable");
  }

 private:
  [[nodiscard]] bool is_cut() const { return options_.top == ReportOptions::kUnlimited; }
  [[nodiscard]] std::size_t limit(std::size_t usual) const {
    return is_cut() ? usual : options_.top;
  }

  template <typename Item>
  [[nodiscard]] std::span<const Item> first_of(const std::vector<Item>& items,
                                               std::size_t usual) const {
    return std::span(items).first(std::min(items.size(), limit(usual)));
  }

  [[nodiscard]] std::string function_of(const CodePlace& place) const {
    return printable(options_.names == analysis::NameLength::kShort
                         ? names::bare_name(place.symbol)
                         : names::full_name(place.symbol));
  }

  static std::string line_of(const CodePlace& place) {
    const std::string file = printable(analysis::base_name(place.file));
    return place.line != 0 ? fmt::format("{}:{}", file, place.line) : file;
  }

  [[nodiscard]] std::string text_of(const CodePlace& place) const {
    return function_of(place) + (place.file.empty() ? "" : " at " + line_of(place));
  }

  [[nodiscard]] std::string name_of(const LockSummary& lock) const {
    if (!lock.name.variable.empty()) return printable(profile::variable_text(lock.name));
    return fmt::format("first {} in {}", lock.name.kind == LockKind::kCondition ? "used" : "taken",
                       text_of(lock.name.first_taken));
  }

  // Such as "the mutex table_lock", or "the 16 mutexes first taken in...".
  [[nodiscard]] std::string phrase_for(const LockSummary& lock) const {
    const LockKind kind = lock.name.kind;
    const std::string noun =
        kind == LockKind::kCondition ? "condition variable" : analysis::word_for(kind);
    if (lock.instances <= 1 || !lock.name.variable.empty())
      return fmt::format("the {} {}", noun, name_of(lock));
    return fmt::format("the {} {}{} {}", whole_number(lock.instances), noun,
                       kind == LockKind::kMutex ? "es" : "s", name_of(lock));
  }

  static std::string count_text(double count) { return std::to_string(whole_number(count)); }

  static std::string held_text(const LockFigures& figures, Marks& marks) {
    return marks.note((figures.held_estimated ? "~" : "") + duration(figures.held_ns));
  }

  [[nodiscard]] std::string summary() const {
    const std::string all =
        count_of(whole_number(whole_.acquisitions), "acquisition", "acquisitions");
    std::string text =
        whole_.waited_ns == 0
            ? all + ", none of which had to wait."
            : fmt::format("{} of {} found the lock taken. Threads waited {} for locks in all.",
                          count_text(whole_.contended), all, duration(whole_.waited_ns));
    if (!results_.filtered.filter.empty())
      text += " No filter applies to this part. `--metric lock-blame` obeys them in the others.";
    return options_.terminal.paragraph(text, "Locks:    ");
  }

  [[nodiscard]] std::string list() const {
    if (locks_.empty()) return "";
    Table table({{"", "waited"},
                 {"", "held"},
                 {"", "acquisitions"},
                 {"", "contended"},
                 {"", "locks", kRight, 1},
                 {"", "kind", kLeft, 2},
                 {"", "name", kLeft}});
    Marks marks;
    for (const LockSummary& lock : first_of(locks_, kLocksListed)) {
      const LockFigures& figures = lock.figures;
      table.add(
          {duration(figures.waited_ns), held_text(figures, marks), count_text(figures.acquisitions),
           count_text(figures.contended), lock.instances > 1 ? count_text(lock.instances) : "",
           analysis::word_for(lock.name.kind), name_of(lock)},
          heat(percent(figures.waited_ns, whole_.waited_ns)));
    }
    return "\n" +
           marks.title(whole_.waited_ns > 0 ? "Locks that were waited for longest:"
                                            : "Locks that were held longest:",
                       options_.terminal) +
           table.text(options_.terminal) + left_out(locks_.size(), limit(kLocksListed), "lock") +
           caveat();
  }

  // Nothing tells the runtime when a std::mutex ends.
  [[nodiscard]] std::string caveat() const {
    const auto is_mixed = [](const LockSummary& lock) {
      return lock.name.variable.empty() && lock.users.size() > 1;
    };
    if (std::ranges::none_of(first_of(locks_, kLocksListed), is_mixed)) return "";
    return "\n" + options_.terminal.paragraph(
                      "A \"first taken\" row also counts later locks at the same address, unless a "
                      "call has destroyed or initialised them. A std::mutex makes no such call.",
                      "Note:     ");
  }

  [[nodiscard]] std::string holders(const LockSummary& lock) const {
    Table table({{"%", "blame"},
                 {"", "blame"},
                 {"", "held"},
                 {"", "waited", kRight, 1},
                 {"", "acquisitions", kRight, 2},
                 {"", "contended", kRight, 3},
                 {"", "line", kLeft},
                 {"", "function", kLeft}});
    Marks marks;
    for (const auto& [user, figures] : first_of(lock.users, kUsersListed)) {
      const double share = percent(figures.blame_ns, lock.figures.waited_ns);
      const auto known = [is_known = user.place.symbol != profile::kUnknownHolder](
                             std::string cell) { return is_known ? std::move(cell) : ""; };
      table.add({fmt::format("{:.1f}", share), duration(figures.blame_ns),
                 known(held_text(figures, marks)), known(duration(figures.waited_ns)),
                 known(count_text(figures.acquisitions)), known(count_text(figures.contended)),
                 line_of(user.place), function_of(user.place)},
                heat(share));
    }
    return "\n" +
           marks.title(fmt::format("Holders of {}:", phrase_for(lock)), options_.terminal,
                       {"blame is others' waiting while it held the lock"}) +
           table.text(options_.terminal) + left_out(lock.users.size(), limit(kUsersListed), "line");
  }

  [[nodiscard]] std::string wakers(const LockSummary& condition) const {
    Table table({{"", "waited"}, {"", "waits"}, {"", "waiter", kLeft}, {"", "woken by", kLeft}});
    for (const auto& [user, figures] : first_of(condition.users, kUsersListed)) {
      table.add({duration(figures.waited_ns), count_text(figures.acquisitions), text_of(user.place),
                 text_of(user.waker)});
    }
    return "\n" +
           Marks().title(fmt::format("Waits on {}:", phrase_for(condition)), options_.terminal) +
           table.text(options_.terminal) +
           left_out(condition.users.size(), limit(kUsersListed), "pair");
  }

  const Results& results_;
  const ReportOptions& options_;
  std::vector<LockSummary> locks_;
  std::vector<LockSummary> conditions_;
  LockFigures whole_;  // of the locks
};

}  // namespace

std::string locks_report(const Results& results, const Names& /*names*/,
                         const ReportOptions& options) {
  profile::require_metric(results.profile, profile::kLockBlame);
  return LockWriter(results, options).run();
}

}  // namespace arcprof::formats
