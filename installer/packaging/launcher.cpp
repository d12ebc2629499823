// bin/millrace of the tarball. It needs no shared library itself, and starts the program with those that lie beside
// it, down to the C library and its loader. What the system has of fonts, certificates and locales is preferred.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <sys/auxv.h>
#include <unistd.h>
#include <vector>

namespace {

namespace fs = std::filesystem;

/// Also where /proc is not mounted.
fs::path ownPath() {
    std::error_code error;
    const fs::path known = fs::read_symlink("/proc/self/exe", error);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return error ? fs::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), error) : known;
}

bool isThere(const fs::path& path) {
    return access(path.c_str(), F_OK) == 0;
}

/// Unless the user has set it.
void suggest(const char* variable, const fs::path& value) {
    setenv(variable, value.c_str(), 0); // NOLINT(concurrency-mt-unsafe)
}

void describeSurroundings(const fs::path& libraries) {
    suggest("GCONV_PATH", libraries / "gconv");
    suggest("MARIADB_PLUGIN_DIR", libraries / "mariadb");
    suggest("FONTCONFIG_FILE", libraries / "fonts.conf");
    for (const fs::path& authorities :
         {fs::path("/etc/ssl/certs/ca-certificates.crt"), fs::path("/etc/pki/tls/certs/ca-bundle.crt"),
          fs::path("/etc/ssl/ca-bundle.pem"), libraries / "ca-certificates.crt"}) {
        if (isThere(authorities)) {
            suggest("SSL_CERT_FILE", authorities);
        }
    }
    if (!isThere("/usr/lib/locale/C.utf8")) {
        suggest("LOCPATH", libraries / "locale");
    }
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape)
    const fs::path launcher = ownPath();
    const fs::path libraries = launcher.parent_path().parent_path() / "lib/millrace";
    describeSurroundings(libraries);

    std::vector<std::string> words{libraries / "ld-linux-x86-64.so.2",
                                   "--inhibit-cache",
                                   "--library-path",
                                   libraries,
                                   "--argv0",
                                   launcher,
                                   libraries / "millrace"};
    words.insert(words.end(), argv + 1, argv + argc);
    std::vector<char*> arguments(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i) {
        arguments[i] = words[i].data();
    }
    execv(arguments[0], arguments.data());
    std::perror(("millrace: " + words[0]).c_str());
    return 1;
}
