#pragma once

#include "runtime/connectors/objects/service.h"

namespace millrace::objects {

/// Sends files of this machine to `prefix` and their own names, several parts at a time. A part goes from the disk to
/// the connection, so memory does not grow with its size. After a Failure the caller aborts the uploads that are left.
void uploadFiles(Service& service, const QStringList& files, const QString& prefix);

/// In one request, so that nothing is left if it is cut off. Refuses a file of more than 5 GB.
void putFile(Service& service, const QString& file, const QString& key);

} // namespace millrace::objects
