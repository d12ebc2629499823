#include "ui/sources/import/path_row.h"

#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/sources/common/parameter_field.h"
#include "ui/sources/import/format_picker.h"

#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

namespace millrace::ui {

PathRow::PathRow(const Dataflow& dataflow, const QString& path, std::optional<sources::Format> format)
    : field_(new ParameterField(dataflow)), function_(format ? "File.Contents(" : "Folder.Files("),
      path_(sources::portablePath(path, dataflow.workspace())) {
    field_->setTyped(path_);
    field_->setAccessibleName(format ? tr("File") : tr("Folder"));
    field_->addAction(icon({format ? "file-text" : "folder"}), QLineEdit::LeadingPosition);
    auto* browse = new QPushButton(tr("Browse…"));
    browse->setAutoDefault(false);
    QBoxLayout* layout = row(this);
    layout->addWidget(field_, 1);
    layout->addWidget(browse);

    connect(field_, &QLineEdit::editingFinished, this, &PathRow::settle);
    connect(field_, &ParameterField::parameterChosen, this, &PathRow::settle);
    connect(browse, &QPushButton::clicked, this, [this, format, workspace = dataflow.workspace()] {
        pickPath(format, QFileInfo(QDir(workspace), path_).path(), window(), [this, workspace](const QString& picked) {
            field_->setTyped(sources::portablePath(picked, workspace));
            settle();
        });
    });
}

void PathRow::settle() {
    // A path may start or end with a space.
    const QString wanted = field_->parameter().isEmpty() ? field_->text() : field_->value();
    if (wanted.isEmpty()) {
        field_->setTyped(path_);
    } else if (std::exchange(path_, wanted) != wanted) {
        emit changed();
    }
}

QString PathRow::origin() const {
    return field_->parameter().isEmpty() ? QString() : function_ + field_->m() + ')';
}

bool PathRow::takeOrigin(const QString& origin) {
    const bool isTaken = origin.startsWith(function_) && field_->setM(origin.sliced(function_.size()).chopped(1));
    path_ = isTaken ? field_->value() : path_;
    return isTaken;
}

} // namespace millrace::ui
