#include "ui/sources/servers/value_list.h"

#include "model/failure.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/sources/common/parameter_field.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace millrace::ui {

ValueList::ValueList(Dataflow dataflow, QString what, QString exampleName, QString exampleValue)
    : dataflow_(std::move(dataflow)), what_(std::move(what)), exampleName_(std::move(exampleName)),
      exampleValue_(std::move(exampleValue)), layout_(column(nullptr, 0, gap / 2)) {
    auto* lines = new QWidget;
    setLook(lines, "surface");
    lines->setLayout(layout_);
    layout_->addStretch();
    auto* area = new QScrollArea;
    area->setWidget(lines);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFixedHeight(14 * gap);
    QBoxLayout* own = column(this, 0, gap / 2);
    own->addWidget(plainLabel(what_ + 's', "caption"));
    own->addWidget(area);
    addLine();
}

void ValueList::addLine() {
    auto* name = new QLineEdit;
    auto* value = new ParameterField(dataflow_);
    const QString number = ' ' + QString::number(lines_.size() + 1);
    name->setAccessibleName(tr("%1 name").arg(what_) + number);
    value->setAccessibleName(what_ + number);
    name->setPlaceholderText(lines_.empty() ? exampleName_ : QString());
    value->setPlaceholderText(lines_.empty() ? exampleValue_ : QString());
    QBoxLayout* line = row(nullptr, 0, gap / 2);
    layout_->insertLayout(layout_->count() - 1, line);
    line->addWidget(name);
    line->addWidget(value);
    name->setVisible(!exampleName_.isEmpty());
    if (!lines_.empty()) {
        setTabOrder(lines_.back().second, name);
        setTabOrder(name, value);
    }
    lines_.emplace_back(name, value);
    for (const QLineEdit* field : std::initializer_list<const QLineEdit*>{name, value}) {
        connect(field, &QLineEdit::textChanged, this, [this, value] {
            if (value == lines_.back().second) {
                addLine();
            }
            emit changed();
        });
    }
}

bool ValueList::add(const sources::WebRequest::Pairs& pairs) {
    return std::ranges::all_of(pairs, [this](const auto& pair) {
        const auto [name, value] = lines_.back();
        name->setText(pair.first);
        return value->setM(pair.second);
    });
}

sources::WebRequest::Pairs ValueList::pairs() const {
    sources::WebRequest::Pairs filled;
    for (const auto& [field, value] : lines_) {
        const QString name = field->text().trimmed();
        if (name.isEmpty() && value->text().isEmpty()) {
            continue;
        }
        if (!exampleName_.isEmpty() &&
            (name.isEmpty() || std::ranges::count(filled, name, &std::pair<QString, QString>::first) > 0)) {
            throw Failure(tr("Each %1 needs a name of its own.").arg(what_.toLower()));
        }
        filled.emplace_back(name, value->m());
    }
    return filled;
}

QString ValueList::joined() const {
    QString text;
    std::ranges::for_each(lines_, [&](const auto& line) { text += line.second->value(); });
    return text;
}

} // namespace millrace::ui
