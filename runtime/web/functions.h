#pragma once

namespace millrace::m {
class Library;
}

namespace millrace::web {

void addWebFunctions(m::Library& library);
void addAzureFunctions(m::Library& library);

} // namespace millrace::web
