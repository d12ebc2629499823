#include "runtime/connectors/connections/approvals.h"

#include "runtime/connectors/connections/user_file.h"

namespace millrace::connections {
namespace {

const QString section = "approvals";

// In the order of Approval.
const QStringList words{"none", "connect", "nativeQueries"};

} // namespace

std::map<DataSource, Approval> approvalsOf(const QString& dataflowFolder) {
    const QJsonObject listed = readUserFile(section).value(dataflowFolder).toObject();
    std::map<DataSource, Approval> approvals;
    for (const QString& name : listed.keys()) {
        approvals[{name}] = Approval(std::max<qsizetype>(0, words.indexOf(listed[name].toString())));
    }
    return approvals;
}

bool isApprovedIn(const QString& workspace, const DataSource& source) {
    const QJsonObject all = readUserFile(section);
    return std::ranges::any_of(all.keys(), [&](const QString& folder) {
        return (folder == workspace || folder.section('/', 0, -2) == workspace) &&
               words.indexOf(all[folder][source.name].toString()) > 0;
    });
}

void setApproval(const QString& dataflowFolder, const DataSource& source, Approval approval) {
    changeUserFile(section, [&](QJsonObject& dataflows) {
        QJsonObject listed = dataflows[dataflowFolder].toObject();
        listed[source.name] = words[int(approval)];
        dataflows[dataflowFolder] = listed;
    });
}

void approve(const QString& dataflowFolder, const DataSource& source, Approval approval) {
    if (approvalsOf(dataflowFolder)[source] < approval) {
        setApproval(dataflowFolder, source, approval);
    }
}

void moveApprovals(const QString& dataflowFolder, const QString& newFolder) {
    if (!readUserFile(section).contains(dataflowFolder)) {
        return;
    }
    changeUserFile(section, [&](QJsonObject& dataflows) {
        const QJsonValue listed = dataflows.take(dataflowFolder);
        if (!newFolder.isEmpty()) {
            dataflows[newFolder] = listed;
        }
    });
}

} // namespace millrace::connections
