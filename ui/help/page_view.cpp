#include "ui/help/page_view.h"

#include "ui/help/manual.h"
#include "ui/kit/theme/theme.h"

#include <QTextBlock>
#include <QTextTable>

namespace millrace::ui {
namespace {

constexpr int pageMargin = 4 * gap;

void styleHeading(QTextCharFormat& format, const QTextBlock& block) {
    format.clearProperty(QTextFormat::FontSizeAdjustment);
    format.setProperty(QTextFormat::FontPixelSize, std::max(15, 32 - (6 * block.blockFormat().headingLevel())));
    format.setFontWeight(QFont::DemiBold);
    format.setAnchor(true);
    format.setAnchorNames({manual::anchorOf(block.text())});
}

/// Qt would scale a picture to its place without smoothing it.
void fitPicture(QTextDocument& document, QTextCharFormat& format, const QWidget& view) {
    const QString name = format.toImageFormat().name();
    QImage picture(':' + manual::urlOf(name).path());
    const int width = std::min(picture.width(), view.width() - (2 * pageMargin) - (2 * gap));
    picture = picture.scaledToWidth(int(width * view.devicePixelRatioF()), Qt::SmoothTransformation);
    picture.setDevicePixelRatio(view.devicePixelRatioF());
    document.addResource(QTextDocument::ImageResource, name, picture);
    format.setProperty(QTextFormat::ImageWidth, width);
}

bool isCode(const QTextBlock& block) {
    return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

void styleWords(QTextCursor& cursor, const QTextBlock& block, const QWidget& view) {
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
        QTextCharFormat format = range.format;
        if (isCode(block) || format.fontFixedPitch() || format.fontFamilies().toStringList().contains("monospace")) {
            format.setFontFamilies({codeFont().family()});
            format.setProperty(QTextFormat::FontPixelSize, 13);
        }
        if (block.blockFormat().headingLevel() > 0) {
            styleHeading(format, block);
        } else if (format.isImageFormat()) {
            fitPicture(*cursor.document(), format, view);
        } else if (format.isAnchor()) {
            format.setForeground(color(Tone::Accent));
        }
        cursor.setPosition(block.position() + range.start);
        cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
        cursor.setCharFormat(format);
    }
}

void styleBlock(QTextCursor& cursor, const QTextBlock& block) {
    cursor.setPosition(block.position());
    QTextBlockFormat format = block.blockFormat();
    const bool isTight = cursor.currentTable() != nullptr || block.text().isEmpty();
    format.setLineHeight(4, QTextBlockFormat::LineDistanceHeight);
    format.setTopMargin(format.headingLevel() > 1 ? 3 * gap : 0);
    format.setBottomMargin(isTight || (isCode(block) && isCode(block.next())) ? 0 : 1.5 * gap);
    if (isCode(block)) {
        format.setLineHeight(0, QTextBlockFormat::SingleHeight);
        format.setBackground(color(Tone::Hover));
        format.setNonBreakableLines(false);
    }
    cursor.setBlockFormat(format);
}

void styleTable(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setCellPadding(0.75 * gap);
    format.setTopMargin(gap);
    format.setBottomMargin(2 * gap);
    format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
    table.setFormat(format);
    for (int row = 0; row < table.rows(); ++row) {
        for (int column = 0; column < table.columns(); ++column) {
            QTextTableCell cell = table.cellAt(row, column);
            QTextTableCellFormat look = cell.format().toTableCellFormat();
            look.setBottomBorder(1);
            look.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            look.setBottomBorderBrush(color(Tone::Border));
            look.setBackground(color(row == 0 ? Tone::Window : Tone::Surface));
            cell.setFormat(look);
        }
    }
}

} // namespace

PageView::PageView() {
    setAccessibleName(tr("Page"));
    setObjectName("page");
    setOpenExternalLinks(true);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
}

bool PageView::findNext(const QString& text) {
    QTextCursor found = document()->find(text, textCursor());
    if (found.isNull()) {
        found = document()->find(text);
    }
    if (!found.isNull()) {
        setTextCursor(found);
    }
    return !found.isNull();
}

void PageView::doSetSource(const QUrl& url, QTextDocument::ResourceType /*type*/) {
    QTextBrowser::doSetSource(url, QTextDocument::MarkdownResource);
    typeset();
    scrollToAnchor(url.fragment());
}

void PageView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::StyleChange) {
        typeset();
    }
}

void PageView::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) {
        typeset();
    }
}

void PageView::typeset() {
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    document()->setDocumentMargin(pageMargin);
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        styleBlock(cursor, block);
        styleWords(cursor, block, *this);
    }
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            styleTable(*table);
        }
    }
    cursor.endEditBlock();
}

} // namespace millrace::ui
