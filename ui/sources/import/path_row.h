#pragma once

#include "model/sources/import.h"

#include <QWidget>

namespace millrace::ui {

class ParameterField;

/// The file or the folder of an import: typed, picked, or the value of a parameter.
class PathRow : public QWidget {
    Q_OBJECT

public:
    /// With no `format` it is a folder.
    PathRow(const Dataflow& dataflow, const QString& path, std::optional<sources::Format> format);

    /// Takes what is being typed.
    void settle();

    QString path() const { return path_; }

    /// As Import has it. Empty unless a parameter is chosen.
    QString origin() const;

    /// False unless that origin is a path in a parameter.
    bool takeOrigin(const QString& origin);

signals:
    void changed();

private:
    ParameterField* field_;
    QString function_;
    QString path_;
};

} // namespace millrace::ui
