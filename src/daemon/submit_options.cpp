#include "cgjob/daemon/submit_options.hpp"

#include "cgjob/api/names.hpp"
#include "cgjob/api/options.hpp"

namespace cgjob::daemon {
namespace {

constexpr std::size_t longest_token = 256;

template <class T>
T read_typed(sys::Message& message, const std::string& key, const std::string& signature) {
    if (signature != sys::Codec<T>::signature()) {
        fail(Errc::invalid_argument, R"({}: has the type "{}", not "{}")", key, sys::Codec<T>::signature(),
             signature);
    }
    return message.read<T>();
}

}  // namespace

SubmitOptions read_submit_options(Call& call) {
    sys::Message& message = call.request;
    SubmitOptions options;
    message.read_entries([&](const std::string& key, const std::string& signature) {
        if (key == api::token_key) {
            options.token = read_typed<std::string>(message, key, signature);
        } else if (key == api::stdin_fd_key) {
            options.input = read_typed<sys::Fd>(message, key, signature);
        } else if (key == api::watch_key) {
            options.watch = read_typed<bool>(message, key, signature);
        } else {
            api::read_option(message, key, signature, job_options(), options.texts);
        }
    });
    if (options.token.size() > longest_token)
        fail(Errc::invalid_argument, "token: is longer than {} bytes", longest_token);
    // Once the jobs are stored it is too late to refuse.
    if (options.watch) call.watches.require_room(message.sender(), call.caller.uid);
    return options;
}

std::optional<store::Receipt> earlier_receipt(Call& call, const SubmitOptions& options) {
    return options.token.empty() ? std::nullopt
                                 : call.engine.store().receipt_for(call.caller.uid, options.token);
}

}  // namespace cgjob::daemon
