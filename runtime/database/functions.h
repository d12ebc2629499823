#pragma once

namespace millrace::m {
class Library;
}

namespace millrace::database {

void addDatabaseFunctions(m::Library& library);

} // namespace millrace::database
