#include "ui/kit/code/assist_popup.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"

#include <QBoxLayout>
#include <QScreen>

namespace millrace::ui {
namespace {

using completion::Suggestion;

constexpr int popupWidth = 58 * gap;
constexpr int rowsShown = 7;

Row rowOf(const Suggestion& suggestion) {
    static const std::array<std::pair<Glyph, const char*>, 8> kinds{{
        {{"columns-3", Tone::Blue}, "column"},
        {{"variable"}, "parameter"},
        {{"list-ordered"}, "step"},
        {{"table-2"}, "query"},
        {{"table-2"}, "table"},
        {{"key-round", Tone::Violet}, "keyword"},
        {{"square-function", Tone::Accent}, "function"},
        {{"equal", Tone::Accent}, "constant"},
    }};
    const auto& [glyph, word] = kinds.at(static_cast<std::size_t>(suggestion.kind));
    return {.key = suggestion.name, .glyph = glyph, .text = suggestion.name, .trailing = word};
}

QString markup(const completion::Help& help, syntax::Span marked, bool described) {
    const QString& text = help.declaration;
    const QString declaration =
        QString("%1<b style='color:%2'>%3</b>%4")
            .arg(text.first(marked.begin).toHtmlEscaped(), color(Tone::Accent).name(),
                 text.sliced(marked.begin, marked.length()).toHtmlEscaped(), text.sliced(marked.end).toHtmlEscaped());
    if (!described || help.description.isEmpty()) {
        return text.isEmpty() ? text : declaration;
    }
    return (text.isEmpty() ? text : declaration + "<br>") +
           QString("<span style='color:%1'>%2</span>").arg(color(Tone::Muted).name(), help.description.toHtmlEscaped());
}

QLabel* helpLabel(const QString& name, const char* look) {
    QLabel* label = wrappedLabel({}, look);
    label->setAccessibleName(name);
    label->setTextFormat(Qt::RichText);
    label->setIndent(0);
    label->setMargin(gap);
    label->setFont(smallFont());
    return label;
}

} // namespace

AssistPopup::AssistPopup(QWidget* editor)
    : QWidget(editor, Qt::ToolTip), declaration_(helpLabel(tr("Signature"), "signature")),
      list_(new RowList(tr("Suggestions"))), help_(helpLabel(tr("About the suggestion"), "top-rule")) {
    setLook(this, "assist");
    list_->setFocusPolicy(Qt::NoFocus);
    list_->setUniformItemSizes(true);
    QBoxLayout* layout = column(this, 1);
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    layout->addWidget(declaration_);
    layout->addWidget(list_);
    layout->addWidget(help_);
    connect(list_, &RowList::chosen, this, &AssistPopup::clicked);
}

void AssistPopup::present(const std::optional<completion::Signature>& signature, std::vector<Suggestion> suggestions,
                          bool choosesFirst, const QRect& line) {
    signature_ = signature;
    suggestions_ = std::move(suggestions);
    line_ = line;
    if (!signature_ && suggestions_.empty()) {
        hide();
        return;
    }
    std::vector<Row> rows;
    std::ranges::transform(suggestions_, std::back_inserter(rows), rowOf);
    list_->setRows(std::move(rows));
    list_->setVisible(!suggestions_.empty());
    list_->setFixedHeight(std::min(rowsShown, static_cast<int>(suggestions_.size())) * list_->sizeHintForRow(0));
    list_->setCurrentIndex(list_->model()->index(choosesFirst ? 0 : -1, 0));
    list_->scrollToTop();
    declaration_->setVisible(signature_.has_value());
    if (signature_) {
        declaration_->setText(markup(signature_->help, signature_->parameter, suggestions_.empty()));
    }
    showHelp();
}

const Suggestion* AssistPopup::current() const {
    return suggests() && list_->currentIndex().isValid() ? &suggestions_.at(list_->currentIndex().row()) : nullptr;
}

void AssistPopup::moveBy(int rows) {
    const int last = static_cast<int>(suggestions_.size()) - 1;
    list_->setCurrentIndex(list_->model()->index(std::clamp(list_->currentIndex().row() + rows, 0, last), 0));
    showHelp();
}

void AssistPopup::showHelp() {
    const int row = list_->currentIndex().row();
    help_->setText(row < 0 ? QString() : markup(suggestions_.at(row).help, {}, true));
    help_->setVisible(!help_->text().isEmpty());
    layout()->invalidate();
    const int height = layout()->hasHeightForWidth() ? layout()->totalHeightForWidth(popupWidth) : sizeHint().height();
    const QRect room = parentWidget()->screen()->availableGeometry();
    const int left = std::max(room.left(), std::min(line_.left() - (5 * gap), room.right() - popupWidth));
    const bool fitsBelow = line_.bottom() + height < room.bottom();
    setGeometry(left, fitsBelow ? line_.bottom() + 3 : line_.top() - height - 2, popupWidth, height);
    show();
}

} // namespace millrace::ui
