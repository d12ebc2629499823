#pragma once

#include "model/connections/data_source.h"

#include <map>

/// What this user has allowed the previews of each dataflow to do. Each function throws a Failure.
namespace millrace::connections {

/// Each allows those before it too.
enum class Approval : std::uint8_t { None, Connect, NativeQueries };

std::map<DataSource, Approval> approvalsOf(const QString& dataflowFolder);

/// Whether the workspace, or any of its dataflows, may connect to it.
bool isApprovedIn(const QString& workspace, const DataSource& source);

void setApproval(const QString& dataflowFolder, const DataSource& source, Approval approval);

/// Takes back nothing that was allowed before.
void approve(const QString& dataflowFolder, const DataSource& source, Approval approval);

/// To another folder, or with none to nowhere.
void moveApprovals(const QString& dataflowFolder, const QString& newFolder);

} // namespace millrace::connections
