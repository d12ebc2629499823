#include "ui/queries/parameters_dialog.h"

#include "model/edits/parameter_edits.h"
#include "model/edits/query_edits.h"
#include "ui/document/document.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/text/wording.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/notice.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/queries/confirm_deletion.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QStackedWidget>

#include <QPlainTextEdit>
#include <array>

namespace millrace::ui {
namespace {

using syntax::Primitive;

struct TypeChoice {
    Primitive type;
    const char* name;
    const char* icon;
    const char* example;
};

constexpr auto typeChoices = std::to_array<TypeChoice>({
    {Primitive::Text, "Text", "type", ""},
    {Primitive::Number, "Number", "hash", "1234.5"},
    {Primitive::Logical, "True/False", "toggle-left", "true"},
    {Primitive::Date, "Date", "calendar", "2026-01-31"},
    {Primitive::Time, "Time", "clock", "08:30:00"},
    {Primitive::DateTime, "Date/Time", "calendar-clock", "2026-01-31 08:30:00"},
    {Primitive::DateTimeZone, "Date/Time/Zone", "globe", "2026-01-31 08:30:00+01:00"},
    {Primitive::Duration, "Duration", "timer", "1.08:30:00"},
    {Primitive::Any, "Any", "asterisk", ""},
});

/// -1 for a type that only M can give a parameter.
int choiceOf(Primitive type) {
    const auto* found = std::ranges::find(typeChoices, type, &TypeChoice::type);
    return found == typeChoices.end() ? -1 : static_cast<int>(found - typeChoices.begin());
}

class ParametersDialog : public Dialog {
public:
    ParametersDialog(Document& document, QWidget* parent)
        : Dialog(tr("Manage parameters"), parent), document_(document), parameters_(parametersOf(document.dataflow())) {
        setDescription(tr("A parameter is a value that queries share. A refresh from the command line can set it."));
        auto* empty = new Notice;
        empty->present({.glyph = {"variable", Tone::Faint},
                        .title = tr("No parameters yet"),
                        .remedies = {{tr("New parameter"), [this] { add(); }}}});
        pages_->addWidget(empty);
        pages_->addWidget(form());
        QBoxLayout* halves = row(nullptr, 0, 3 * gap);
        halves->addLayout(side(), 2);
        halves->addWidget(pages_, 3);
        body()->addLayout(halves);
        resize(84 * gap, 70 * gap);
        onAccept([this] { apply(); });
        select(std::max(0, positionOf(document.selection().query)));
    }

private:
    QBoxLayout* side() {
        auto* create = new QPushButton(icon({"plus"}), ' ' + tr("New"));
        QBoxLayout* buttons = row(nullptr);
        for (QPushButton* button : {create, remove_}) {
            button->setAutoDefault(false);
            buttons->addWidget(button);
        }
        auto* box = new QWidget;
        setLook(box, "boxed");
        QBoxLayout* inside = column(box);
        inside->setContentsMargins(0, gap, 0, gap);
        inside->addWidget(list_);
        QBoxLayout* layout = column(nullptr, 0, gap);
        layout->addWidget(box, 1);
        layout->addLayout(buttons);
        connect(create, &QPushButton::clicked, this, &ParametersDialog::add);
        connect(remove_, &QPushButton::clicked, this, &ParametersDialog::remove);
        connect(list_, &RowList::chosen, this, [this](const QString& key) { select(key.toInt()); });
        return layout;
    }

    QWidget* form() {
        for (const TypeChoice& choice : typeChoices) {
            type_->addItem(icon({choice.icon}), choice.name);
        }
        auto* page = new QWidget;
        QBoxLayout* layout = column(page, 0, 2 * gap);
        layout->addWidget(captioned(tr("Name"), name_));
        layout->addWidget(captioned(tr("Type"), type_));
        layout->addWidget(captioned(tr("Current value"), value_));
        layout->addWidget(captioned(tr("Allowed values"), allowed_));
        allowed_->setPlaceholderText(tr("Any. Or list them, one a line."));
        allowed_->setTabChangesFocus(true);
        allowed_->setFixedHeight(10 * gap);
        setLook(allowed_, "boxed");
        connect(allowed_, &QPlainTextEdit::textChanged, this, [this] {
            parameters_.at(current_).allowed = allowed_->toPlainText().split('\n', Qt::SkipEmptyParts);
            showError({});
        });
        layout->addWidget(required_);
        layout->addWidget(users_);
        layout->addStretch();
        connect(name_, &QLineEdit::textEdited, this, &ParametersDialog::readForm);
        connect(value_, &QLineEdit::textEdited, this, &ParametersDialog::readForm);
        connect(type_, &QComboBox::activated, this, &ParametersDialog::readForm);
        connect(required_, &QCheckBox::clicked, this, &ParametersDialog::readForm);
        return page;
    }

    int positionOf(const QString& name) const {
        const auto found = std::ranges::find(parameters_, name, &ParameterValues::name);
        return found == parameters_.end() ? -1 : static_cast<int>(found - parameters_.begin());
    }

    QStringList users() const {
        const QString& original = parameters_.at(current_).original;
        return original.isEmpty() ? QStringList() : dependentsOf(document_.dataflow(), original);
    }

    void select(int position) {
        current_ = std::min(position, static_cast<int>(parameters_.size()) - 1);
        pages_->setCurrentIndex(current_ < 0 ? 0 : 1);
        remove_->setEnabled(current_ >= 0);
        if (current_ >= 0) {
            const ParameterValues& parameter = parameters_.at(current_);
            name_->setText(parameter.name);
            type_->setPlaceholderText(syntax::spelling(parameter.type));
            type_->setCurrentIndex(choiceOf(parameter.type));
            value_->setText(parameter.value);
            value_->setPlaceholderText(exampleOf(parameter.type));
            const QSignalBlocker notTheUsers(allowed_);
            allowed_->setPlainText(parameter.allowed.join('\n'));
            required_->setChecked(parameter.required);
            users_->setText(users().isEmpty() ? tr("No query uses it yet.")
                                              : tr("Used by %1.").arg(namesText(users())));
        }
        showList();
    }

    void showList() {
        std::vector<Row> rows;
        for (const ParameterValues& parameter : parameters_) {
            rows.push_back({.key = QString::number(rows.size()), .glyph = {"variable"}, .text = parameter.name});
        }
        list_->setRows(std::move(rows));
        list_->setCurrentKey(QString::number(current_));
    }

    void readForm() {
        ParameterValues& parameter = parameters_.at(current_);
        parameter.name = name_->isModified() ? name_->text().trimmed() : parameter.name;
        parameter.type = type_->currentIndex() < 0 ? parameter.type : typeChoices.at(type_->currentIndex()).type;
        parameter.value = value_->isModified() ? value_->text() : parameter.value;
        parameter.required = required_->isChecked();
        value_->setPlaceholderText(exampleOf(parameter.type));
        showError({});
        showList();
    }

    void add() {
        QString name;
        for (int number = 1; name.isEmpty() || positionOf(name) >= 0 || document_.dataflow().find(name) != nullptr;
             ++number) {
            name = tr("Parameter%1").arg(number);
        }
        parameters_.push_back({.name = name});
        select(static_cast<int>(parameters_.size()) - 1);
        name_->selectAll();
        name_->setFocus();
    }

    void remove() {
        if (confirmDeletion(this, {parameters_.at(current_).name}, users())) {
            parameters_.erase(parameters_.begin() + current_);
            select(current_);
        }
    }

    void apply() {
        try {
            const Dataflow edited = withParameters(document_.dataflow(), parameters_);
            const auto shown = std::ranges::find(parameters_, document_.selection().query, &ParameterValues::original);
            const bool follows = shown != parameters_.end() && !shown->original.isEmpty();
            document_.edit(tr("Change parameters"), edited,
                           follows ? std::optional(StepRef{shown->name, {}}) : std::nullopt);
        } catch (const Failure& failure) {
            if (const int position = positionOf(failure.location().query); position >= 0) {
                select(position);
            }
            throw;
        }
    }

    Document& document_;
    std::vector<ParameterValues> parameters_;
    int current_ = -1;
    RowList* list_ = new RowList(tr("Parameters"));
    QPushButton* remove_ = new QPushButton(icon({"trash-2"}), ' ' + tr("Delete"));
    QStackedWidget* pages_ = new QStackedWidget;
    QLineEdit* name_ = new QLineEdit;
    QComboBox* type_ = new QComboBox;
    QLineEdit* value_ = new QLineEdit;
    QPlainTextEdit* allowed_ = new QPlainTextEdit;
    QCheckBox* required_ = new QCheckBox(tr("Required"));
    QLabel* users_ = wrappedLabel({}, "muted");
};

} // namespace

void openParametersDialog(Document& document, QWidget* parent) {
    (new ParametersDialog(document, parent))->open();
}

QString exampleOf(Primitive type) {
    return choiceOf(type) < 0 ? QString() : typeChoices.at(choiceOf(type)).example;
}

} // namespace millrace::ui
