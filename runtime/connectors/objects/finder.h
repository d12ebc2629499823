#pragma once

namespace millrace::objects {

/// From now on, two kinds of path lead to object storage: those below the Tables and Files of a store that has a
/// `store.json`, and addresses as ObjectLocation::toString spells them.
void installStorage();

} // namespace millrace::objects
