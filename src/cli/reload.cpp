#include "cgjob/cli/client.hpp"
#include "cgjob/cli/verb.hpp"

namespace cgjob::cli {
namespace {

int reload_config(const Invocation& invocation) {
    Client(invocation.instance).call("Reload");
    return 0;
}

}  // namespace

const Verb reload_verb{
    .name = "reload",
    .summary = "Apply the config file, or fail and keep the old one",
    .examples = "  cgjob reload",
    .run = reload_config,
};

}  // namespace cgjob::cli
