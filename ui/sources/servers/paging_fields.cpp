#include "ui/sources/servers/paging_fields.h"

#include "model/failure.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>

namespace millrace::ui {
namespace {

using Paging = sources::WebRequest::Paging;

/// Not a point, which names such as @odata.nextLink have in them.
QString pathText(const QStringList& fields) {
    return fields.join(" / ");
}

QStringList pathIn(const QLineEdit& field, const QStringList& shown) {
    QStringList fields = field.text().split('/', Qt::SkipEmptyParts);
    std::ranges::transform(fields, fields.begin(), [](const QString& name) { return name.trimmed(); });
    return field.text() == pathText(shown) ? shown : fields;
}

} // namespace

PagingFields::PagingFields()
    : kind_(new QComboBox), rows_(new QLineEdit), next_(new QLineEdit), position_(new QLineEdit),
      firstPage_(new QSpinBox) {
    kind_->addItems({tr("None"), tr("Next link"), tr("Page number"), tr("Offset"), tr("Cursor")});
    kind_->setFixedWidth(18 * gap);
    rows_->setPlaceholderText(tr("Found in the first page"));
    next_->setPlaceholderText("links / next");
    firstPage_->setValue(1);
    QBoxLayout* layout = row(this, 0, gap);
    layout->addWidget(captioned(tr("Paging"), kind_));
    layout->addWidget(captioned(tr("Field with the rows"), rows_), 4);
    layout->addWidget(captioned(tr("Field that leads on"), next_), 4);
    layout->addWidget(captioned(tr("Query parameter to set"), position_), 4);
    layout->addWidget(captioned(tr("First page"), firstPage_));
    layout->addStretch(1);
    for (const QLineEdit* field : {rows_, next_, position_}) {
        connect(field, &QLineEdit::textEdited, this, &PagingFields::changed);
    }
    connect(firstPage_, &QSpinBox::valueChanged, this, &PagingFields::changed);
    connect(kind_, &QComboBox::activated, this, [this] {
        position_->setText(QStringList{"", "", "page", "offset", "cursor"}.at(kind_->currentIndex()));
        follow();
        emit changed();
    });
    follow();
}

Paging PagingFields::paging() const {
    return Paging(kind_->currentIndex());
}

void PagingFields::follow() {
    rows_->parentWidget()->setVisible(paging() != Paging::None);
    next_->parentWidget()->setVisible(paging() == Paging::NextLink || paging() == Paging::Cursor);
    position_->parentWidget()->setVisible(paging() > Paging::NextLink);
    firstPage_->parentWidget()->setVisible(paging() == Paging::PageNumber);
}

void PagingFields::present(const sources::WebRequest& request) {
    const QSignalBlocker notTheUsers(this);
    shown_ = request;
    kind_->setCurrentIndex(int(request.paging));
    rows_->setText(pathText(request.rowsPath));
    next_->setText(pathText(request.nextPath));
    position_->setText(request.positionName);
    firstPage_->setValue(request.firstPage);
    follow();
}

sources::WebRequest PagingFields::appliedTo(sources::WebRequest request) const {
    request.paging = paging();
    request.rowsPath = pathIn(*rows_, shown_.rowsPath);
    request.nextPath = pathIn(*next_, shown_.nextPath);
    request.positionName = position_->text().trimmed();
    request.firstPage = firstPage_->value();
    for (const QLineEdit* field : {next_, position_}) {
        if (field->isVisibleTo(this) && field->text().trimmed().isEmpty()) {
            throw Failure(tr("Fill in “%1”.").arg(field->accessibleName()));
        }
    }
    return request;
}

} // namespace millrace::ui
