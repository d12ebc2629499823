#pragma once

#include <QString>

class QTableView;

/// The look that all tables share.
namespace millrace::ui {

QTableView* tableView(const QString& accessibleName);
void styleAsTable(QTableView& table, const QString& accessibleName);

} // namespace millrace::ui
