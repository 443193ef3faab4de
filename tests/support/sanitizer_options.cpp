// Linked into the programs of a build with CGJOB_SANITIZE. Reports go where tests/with-sanitizers looks,
// which every user and even the hardened daemon can write to. The small quarantine keeps the tests that
// measure memory meaningful.

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look for these names
extern "C" const char* __asan_default_options() {
    return "log_path=/dev/shm/cgjob-sanitizer:log_exe_name=1:quarantine_size_mb=4:malloc_context_size=8";
}

extern "C" const char* __ubsan_default_options() {
    return "log_path=/dev/shm/cgjob-sanitizer:log_exe_name=1:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier)
