#pragma once

#include <QComboBox>

#include <optional>

namespace millrace::ui {

/// Chooses the columns that identify a row of an incremental refresh, or leaves finding them to the refresh.
class RowKeysPicker : public QWidget {
public:
    /// `chosen` is as Settings::rowKeys.
    RowKeysPicker(QStringList columns, const std::optional<QStringList>& chosen);

    std::optional<QStringList> chosen() const;

private:
    void addBox(const QString& column);
    void follow();

    QStringList columns_;
    std::vector<QComboBox*> boxes_; ///< The first has the other choices too. Each further one adds a column.
};

} // namespace millrace::ui
