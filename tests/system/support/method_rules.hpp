// Who may call each method of the manager, and a valid call of it.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "system/support/bus.hpp"

namespace cgjob::test {

// Each includes root.
enum class OpenTo { members, owner, root };
// The state of a job that the call succeeds on.
enum class Subject { held, running, paused, finished };

struct MethodRule {
    OpenTo open_to;
    Subject subject;
    std::function<Reply(Bus&, Id)> call;
};

// The calls need a queue named "spare". The jobs that they submit are held.
const std::map<std::string, MethodRule>& method_rules();

// The names of an interface's members of one kind, such as "method", as the XML in dbus/ has them.
Words declared(const std::string& interface, const std::string& kind);

}  // namespace cgjob::test
