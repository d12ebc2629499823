#include "app/commands.h"

int main(int argc, char** argv) {
    return millrace::app::runCommandLine(argc, argv, {});
}
