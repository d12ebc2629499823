#include "runtime/platform/terminal.h"

#include <semaphore.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace millrace::platform {
namespace {

sem_t interrupted;

std::stop_token listen() {
    sem_init(&interrupted, 0, 0);
    struct sigaction action = {};
    action.sa_handler = [](int) { sem_post(&interrupted); };
    action.sa_flags = int(SA_RESTART | SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    // A write past the limit on file sizes then fails with its cause, and drafts are cleaned up.
    std::signal(SIGXFSZ, SIG_IGN);
    // A signal handler may not run the stop's callbacks, so a thread does.
    std::stop_source source;
    std::thread([source] {
        while (sem_wait(&interrupted) != 0) {
        }
        source.request_stop();
    }).detach();
    return source.get_token();
}

} // namespace

std::stop_token stopOnInterrupt() {
    static const std::stop_token token = listen();
    return token;
}

int errorTerminalWidth() {
    constexpr int usualWidth = 80;
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
        return 0;
    }
    return size.ws_col > 0 ? size.ws_col : usualWidth;
}

} // namespace millrace::platform
