#include "model/transforms/literals.h"
#include "ui/forms/field_editor.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/combo_box.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QStandardItemModel>

namespace millrace::ui {
namespace {

using transforms::Field;
using transforms::Values;

class TextEditor : public FieldEditor {
public:
    TextEditor(const Field& field, const QString& name) : text_(new QLineEdit) {
        text_->setPlaceholderText(field.optional ? tr("Automatic") : QString());
        place(text_, name);
        connect(text_, &QLineEdit::textEdited, this, &FieldEditor::edited);
    }

    QVariant value() const override { return text_->text(); }
    void setValue(const QVariant& value) override { text_->setText(value.toString()); }

private:
    QLineEdit* text_;
};

class FlagEditor : public FieldEditor {
public:
    explicit FlagEditor(const QString& name) : box_(new QCheckBox(name)) {
        place(box_, name);
        connect(box_, &QCheckBox::clicked, this, &FieldEditor::edited);
    }

    QVariant value() const override { return box_->isChecked(); }
    void setValue(const QVariant& value) override { box_->setChecked(value.toBool()); }

private:
    QCheckBox* box_;
};

class IntegerEditor : public FieldEditor {
public:
    IntegerEditor(qint64 minimum, const QString& name) : spin_(new QDoubleSpinBox) { // A QSpinBox has only 32 bits.
        spin_->setDecimals(0);
        spin_->setRange(static_cast<double>(minimum), 1e15);
        place(spin_, name);
        connect(spin_, &QDoubleSpinBox::valueChanged, this, &FieldEditor::edited);
    }

    QVariant value() const override { return static_cast<qint64>(spin_->value()); }

    void setValue(const QVariant& value) override {
        const QSignalBlocker blocker(spin_);
        spin_->setValue(value.toDouble());
    }

protected:
    QDoubleSpinBox* spin_;
};

/// The names of a split's columns, of which the user chooses the number.
class NamesEditor : public IntegerEditor {
public:
    NamesEditor(const QString& name, const transforms::Sample& sample) : IntegerEditor(1, name), sample_(sample) {
        spin_->setMaximum(transforms::mostNames);
    }

    QVariant value() const override {
        const auto count = IntegerEditor::value().toLongLong();
        QStringList names = given_.mid(0, count);
        for (qsizetype number = names.size() + 1; names.size() < count; ++number) {
            const QString next = column_ + '.' + QString::number(number);
            if (!sample_.types.contains(next) && !given_.contains(next)) {
                names << next;
            }
        }
        return names;
    }

    void setValue(const QVariant& value) override {
        given_ = value.toStringList();
        IntegerEditor::setValue(given_.size());
    }

    void follow(const Values& siblings) override { column_ = siblings["column"].toString(); }

private:
    const transforms::Sample& sample_;
    QStringList given_;
    QString column_;
};

/// Chooses among items whose value is in `role`. A value that is not among them is added, so that it is kept.
class ListEditor : public FieldEditor {
public:
    ListEditor(const QString& name, int role) : box_(comboBox()), role_(role) {
        place(box_, name);
        connect(box_, &QComboBox::activated, this, &FieldEditor::edited);
    }

    QVariant value() const override { return box_->currentData(role_).toString(); }

    void setValue(const QVariant& value) override {
        const QString text = value.toString();
        if (box_->findData(text, role_) < 0 && !text.isEmpty()) {
            addMissing(text);
        }
        box_->setCurrentIndex(std::max(0, box_->findData(text, role_)));
    }

    QComboBox& box() const { return *box_; }

protected:
    virtual void addMissing(const QString& value) { box_->addItem(value, value); }

private:
    QComboBox* box_;
    int role_;
};

class ColumnEditor : public ListEditor {
public:
    ColumnEditor(const QString& name, QStandardItemModel* columns) : ListEditor(name, Qt::DisplayRole) {
        box().setModel(columns);
    }

protected:
    void addMissing(const QString& value) override { box().addItem(icon({"circle-alert", Tone::Danger}), value); }
};

class QueryEditor : public ListEditor {
public:
    QueryEditor(const QString& name, bool optional, const transforms::InsertionPoint& insertion)
        : ListEditor(name, Qt::UserRole) {
        if (optional) {
            box().addItem(tr("None"), QString());
        }
        for (const transforms::Named& query : insertion.named(Query::Role::Data)) {
            box().addItem(icon({"table-2"}), query.name, query.m);
        }
        if (transforms::typedFor(insertion.input).type == "parameter" && box().findData(insertion.input) < 0) {
            box().addItem(icon({"table-2"}), tr("%1 (this query)").arg(insertion.query), insertion.input);
        }
    }

protected:
    void addMissing(const QString& value) override { box().addItem(transforms::typedFor(value).text, value); }
};

/// Offers the options that suit the column beside it.
class ChoiceEditor : public ListEditor {
public:
    ChoiceEditor(const Field& field, const QString& name, const FieldEditorContext& context)
        : ListEditor(name, Qt::DisplayRole), field_(field), context_(context) {}

    void follow(const Values& siblings) override {
        const QString type = context_.columnType(siblings);
        if (std::exchange(type_, type) == type) {
            return;
        }
        const QString chosen = box().currentText();
        box().clear();
        for (const transforms::Option& option : field_.options) {
            if (transforms::isOfKind(option.columnKind, type)) {
                box().addItem(iconOf(option.label), option.label);
            }
        }
        box().setCurrentIndex(std::max(0, box().findText(chosen)));
    }

private:
    QIcon iconOf(const QString& label) const {
        const auto type = std::ranges::find(transforms::dataTypes(), label, &transforms::DataType::label);
        return field_.name == "type" && type != transforms::dataTypes().end() ? icon({type->icon}) : QIcon();
    }

    const Field& field_;
    const FieldEditorContext& context_;
    QString type_;
};

FieldEditor* makeCultureEditor(const QString& name, const Dataflow& dataflow) {
    auto* editor = new ListEditor(name, Qt::UserRole);
    editor->box().addItem(QObject::tr("The dataflow's (%1)").arg(dataflow.culture()), QString());
    addCultures(editor->box());
    return editor;
}

class DelimiterEditor : public FieldEditor {
public:
    DelimiterEditor(const Field& field, const QString& name) : box_(comboBox()), custom_(new QLineEdit) {
        if (field.optional) {
            box_->addItem(tr("None"), QString(""));
        }
        const std::vector<std::pair<QString, QString>> usual{
            {tr("Comma"), ","}, {tr("Semicolon"), ";"},    {tr("Colon"), ":"},      {tr("Space"), " "},
            {tr("Tab"), "\t"},  {tr("Vertical bar"), "|"}, {tr("Line feed"), "\n"},
        };
        for (const auto& [label, delimiter] : usual) {
            box_->addItem(label, delimiter);
        }
        box_->addItem(tr("Custom"));
        place(box_, name);
        place(custom_, tr("Custom %1").arg(name.toLower()));
        connect(box_, &QComboBox::currentIndexChanged, this, [this] { custom_->setVisible(isCustom()); });
        connect(box_, &QComboBox::activated, this, &FieldEditor::edited);
        connect(custom_, &QLineEdit::textEdited, this, &FieldEditor::edited);
        custom_->hide();
    }

    QVariant value() const override { return isCustom() ? custom_->text() : box_->currentData().toString(); }

    void setValue(const QVariant& value) override {
        const int usual = box_->findData(value.toString());
        box_->setCurrentIndex(usual < 0 ? box_->count() - 1 : usual);
        custom_->setText(isCustom() ? value.toString() : QString());
    }

private:
    bool isCustom() const { return box_->currentIndex() == box_->count() - 1; }

    QComboBox* box_;
    QLineEdit* custom_;
};

} // namespace

FieldEditor* makeEditor(const Field& field, const QString& name, const FieldEditorContext& context) {
    switch (field.kind) {
    case Field::Kind::Text:
    case Field::Kind::Name:
        return new TextEditor(field, name);
    case Field::Kind::Column:
        return new ColumnEditor(name, field.name == "inner" ? context.innerColumns : context.columns);
    case Field::Kind::Delimiter:
        return new DelimiterEditor(field, name);
    case Field::Kind::Culture:
        return makeCultureEditor(name, context.form.insertion.dataflow);
    case Field::Kind::Columns:
        return makeColumnsEditor(field, context);
    case Field::Kind::Names:
        return new NamesEditor(name, context.form.sample);
    case Field::Kind::Literal:
        return makeLiteralEditor(field, name, context);
    case Field::Kind::Formula:
        return makeFormulaEditor(field, context);
    case Field::Kind::Query:
        return new QueryEditor(name, field.optional, context.form.insertion);
    case Field::Kind::Integer:
        return new IntegerEditor(field.minimum, name);
    case Field::Kind::Choice:
        return new ChoiceEditor(field, name, context);
    case Field::Kind::Flag:
        return new FlagEditor(name);
    case Field::Kind::Rows:
        break;
    }
    return makeRowsEditor(field, context);
}

} // namespace millrace::ui
