#pragma once

namespace millrace::m {
class Library;
}

namespace millrace::fabric {

void addFabricFunctions(m::Library& library);

} // namespace millrace::fabric
