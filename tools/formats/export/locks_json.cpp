#include "tools/formats/export/locks_json.h"

#include "names/names.h"
#include "tools/analysis/views/lock_summary.h"

namespace arcprof::formats {
namespace {

using profile::LockKind;

void put_code_place(Json& json, const profile::CodePlace& place) {
  json.field("function", names::full_name(place.symbol));
  json.field_if(!place.file.empty(), "file", place.file);
  json.field_if(place.line != 0, "line", place.line);
}

void put_lock_figures(Json& json, LockKind kind, const profile::LockFigures& figures) {
  json.field(kind == LockKind::kCondition ? "waits" : "acquisitions",
             whole_number(figures.acquisitions));
  json.field("waited_ns", whole_number(figures.waited_ns));
  if (kind == LockKind::kCondition) return;
  json.field("contended", whole_number(figures.contended));
  json.field("held_ns", whole_number(figures.held_ns));
  json.field("held_estimated", figures.held_estimated);
}

void put_lock_user(Json& json, LockKind kind, const profile::LockUser& user,
                   const profile::LockFigures& figures) {
  put_code_place(json, user.place);
  put_lock_figures(json, kind, figures);
  if (kind == LockKind::kCondition) {
    json.attributeObject("woken_by", [&] { put_code_place(json, user.waker); });
  } else {
    json.field("blame_ns", whole_number(figures.blame_ns));
  }
}

void put_lock(Json& json, const analysis::LockSummary& lock) {
  const profile::LockName& name = lock.name;
  const bool is_variable = !name.variable.empty();
  json.field("kind", analysis::word_for(name.kind));
  json.field_if(is_variable, "variable", profile::variable_text(name));
  json.field_if(is_variable, "object", name.object);
  json.field_if(!is_variable, "first_taken",
                [&] { json.object([&] { put_code_place(json, name.first_taken); }); });
  json.field("instances", whole_number(lock.instances));
  put_lock_figures(json, name.kind, lock.figures);
  json.attributeArray("users", [&] {
    for (const auto& user : lock.users)
      json.object([&] { put_lock_user(json, name.kind, user.first, user.second); });
  });
}

}  // namespace

void put_locks(Json& json, const Results& results) {
  if (results.profile.metrics.find(profile::kLockBlame) != kNone)
    json.lines("locks", analysis::summarize_locks(results.profile), put_lock);
}

}  // namespace arcprof::formats
