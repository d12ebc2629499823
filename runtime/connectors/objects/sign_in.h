#pragma once

#include "model/connections/credential.h"
#include "model/connections/object_location.h"

namespace millrace::objects {

/// What the requests to one bucket or container are signed with.
struct SignIn {
    Credential credential; ///< For S3, the key's id is the user and its secret the password.
    QString sessionToken;  ///< Of Amazon's temporary keys.

    /// That of the data source, or else what the `AWS_*` or `AZURE_*` variables give. No server is asked for one.
    /// Throws a Failure.
    static SignIn to(const ObjectLocation& location);
};

/// For the window, which looks into the stores of any workspace that is opened: from now on, this process connects
/// only where the user has approved the source for this workspace. With none, it connects anywhere.
void requireApprovalsOf(const QString& workspace);

bool mayConnect(const DataSource& source);

} // namespace millrace::objects
