#include "ui/kit/preview/cell_detail.h"

#include "model/wording.h"
#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/theme/icons.h"

#include <QAction>
#include <QPlainTextEdit>
#include <QToolButton>

namespace millrace::ui {
namespace {

/// Laying out more than this would stall the window.
QString shortened(const QString& text) {
    constexpr qsizetype longest = 30'000;
    if (text.size() <= longest) {
        return text;
    }
    return text.left(longest) + CellDetail::tr("…\n\n%1 more characters. Copy the cell to get them all.")
                                    .arg(countText(text.size() - longest));
}

} // namespace

CellDetail::CellDetail(SharedPreviewer previewer)
    : DetailPane(tr("Close the cell's detail")), previewer_(std::move(previewer)), text_(new QPlainTextEdit),
      contents_(new PreviewGrid(tr("Cell contents"))),
      button_(addButton(new QAction(icon({"corner-down-right", Tone::Accent}), {}, this))) {
    text_->setAccessibleName(tr("Cell detail"));
    text_->setReadOnly(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    text_->setTabStopDistance(10 * gap);
    setLook(text_, "detail");
    addBody(text_);
    addBody(contents_);
    connect(button_, &QToolButton::clicked, this, [this] { std::invoke(std::function<void()>(action_)); });
}

void CellDetail::present(const PreviewSubject& subject, const Preview& preview, int row, int column, bool drills) {
    const PreviewCell& cell = preview.rows.at(row).at(column);
    const QString place = preview.shape == Preview::Shape::Record
                              ? tr("Field “%1”: ").arg(preview.rows.at(row).front().text)
                              : tr("Row %1 of “%2”: ").arg(countText(row + 1), preview.columns.at(column).name);
    job().cancel();
    button_->hide();
    if (cell.error) {
        setTitle({"circle-alert", Tone::Danger}, place + cell.error->message);
        showError(*cell.error);
    } else if (cell.kind == PreviewCell::Kind::Number) {
        setTitle({"decimals-arrow-right"}, place + tr("all of its digits"));
        showText(cell.text);
    } else if (cell.kind != PreviewCell::Kind::Structured) {
        setTitle({"type"}, place + countText(cell.text.size(), "character", "characters"));
        showText(cell.text);
    } else {
        const Glyph glyph = typeGlyph(cell.text.toLower());
        setTitle(glyph, place + cell.text);
        if (drills) {
            offer(tr("Drill down"), [this, row, column] { emit drillRequested(row, column); });
        }
        contents_->clear();
        showBody(contents_);
        job().start(
            [previewer = previewer_, subject, row, column](const std::stop_token& stop) {
                return share(previewer.get().previewCell(subject, row, column, profiledRows, stop));
            },
            [this, glyph, place](const SharedPreview& contents) {
                setTitle(glyph, place + summaryOf(*contents));
                contents_->setPreview(contents);
                showBody(contents_);
            });
    }
}

void CellDetail::showError(const CellError& error) {
    const Location& at = error.cause;
    const QString cause = at.step.isEmpty() ? at.query : tr("Step “%1” of %2").arg(at.step, at.query);
    showText({});
    QTextCursor cursor(text_->document());
    QTextCharFormat heading;
    heading.setFontWeight(QFont::DemiBold);
    for (const auto& [name, text] : {std::pair(tr("Reason"), error.reason),
                                     {tr("Message"), error.message},
                                     {tr("Detail"), error.detail},
                                     {tr("Raised in"), cause}}) {
        if (!text.isEmpty()) {
            cursor.insertText((cursor.atStart() ? "" : "\n") + name + '\t', heading);
            cursor.insertText(shortened(text), QTextCharFormat());
        }
    }
    text_->moveCursor(QTextCursor::Start);
    if (!at.query.isEmpty()) {
        offer(tr("Go to cause"), [this, at] { emit causeRequested(at); });
    }
}

void CellDetail::showText(const QString& text) {
    text_->setCurrentCharFormat({});
    text_->setPlainText(shortened(text));
    showBody(text_);
}

void CellDetail::offer(const QString& label, const std::function<void()>& action) {
    action_ = action;
    button_->defaultAction()->setText(label);
    button_->setAccessibleName(label);
    button_->show();
}

} // namespace millrace::ui
