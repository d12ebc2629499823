#include "ui/kit/text/wording.h"
#include "ui/kit/theme/theme.h"
#include "ui/runs/reports/report.h"
#include "ui/runs/timeline/timeline_plot.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QTextLayout>

namespace millrace::ui {
namespace {

using Note = Report::Note;

constexpr int margin = 5 * gap;
constexpr int oneLine = Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip;

QFont fontOf(int pixels, bool strong = false) {
    QFont font = smallFont();
    font.setPixelSize(pixels);
    font.setWeight(strong ? QFont::DemiBold : QFont::Normal);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

QStringList wrapped(const QString& text, const QFont& font, int width) {
    QTextLayout layout(text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    QStringList lines;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), line.textLength());
    }
    return lines;
}

/// Writes a report on pages from the top down, starting a page wherever the next thing does not fit.
class PdfPageWriter {
public:
    PdfPageWriter(const Report& report, QPdfWriter& pdf)
        : report_(report), pdf_(pdf), painter_(&pdf), width_(pdf.width() - (2 * margin)),
          bottom_(pdf.height() - margin - gap) {
        painter_.setMode(QCPPainter::pmVectorized);
        painter_.setMode(QCPPainter::pmNonCosmetic);
    }

    void run() {
        addFooter();
        addText("MILLRACE RUN REPORT", fontOf(11, true), Tone::Accent);
        addText(report_.title, fontOf(24, true), Tone::Text);
        for (const QString& subtitle : report_.subtitles) {
            addText(subtitle, fontOf(12), Tone::Muted);
        }
        addMetrics();
        for (const auto& [heading, remark, content] : report_.sections) {
            y_ += 2 * gap;
            needRoom(std::holds_alternative<Report::Chart>(content) ? chartStart() : 14 * gap);
            addText(heading, fontOf(16, true), Tone::Text);
            if (!remark.isEmpty()) {
                addText(remark, fontOf(12), Tone::Muted);
            }
            y_ += gap / 2;
            std::visit([this](const auto& each) { addContent(each); }, content);
        }
    }

private:
    void needRoom(int height) {
        if (y_ + height > bottom_ && y_ > margin + (2 * gap)) {
            pdf_.newPage();
            y_ = margin;
            addFooter();
        }
    }

    void write(const QRect& area, const QString& text, const QFont& font, Tone tone, int alignment = Qt::AlignLeft) {
        painter_.setFont(font);
        painter_.setPen(color(tone));
        painter_.drawText(area, oneLine | alignment,
                          QFontMetrics(font).elidedText(printable(text), Qt::ElideRight, area.width()));
    }

    void addFooter() {
        const QRect footer(margin, bottom_ + gap, width_, 3 * gap);
        write(footer.adjusted(0, 0, -10 * gap, 0), report_.title, fontOf(10), Tone::Faint);
        write(footer, QString("Page %1").arg(++page_), fontOf(10), Tone::Faint, Qt::AlignRight);
    }

    void addText(const QString& text, const QFont& font, Tone tone, std::optional<Tone> ground = {}) {
        const int inset = ground ? 2 * gap : 0;
        const int height = QFontMetrics(font).height() * 5 / 4;
        for (const QString& line : wrapped(printable(text), font, width_ - (2 * inset) - 2)) {
            needRoom(height);
            if (ground) {
                painter_.fillRect(QRect(margin, y_, width_, height + 1), color(*ground));
            }
            write({margin + inset, y_, width_, height}, line, font, tone);
            y_ += height;
        }
    }

    void addMetrics() {
        const int count = int(report_.metrics.size());
        const int width = (width_ - ((count - 1) * gap)) / count;
        y_ += gap + 4;
        for (int index = 0; index < count; ++index) {
            const RunMetric& metric = report_.metrics[index];
            const QRect box(margin + (index * (width + gap)), y_, width, 72);
            painter_.setPen(color(Tone::Border));
            painter_.setBrush(Qt::NoBrush);
            painter_.drawRoundedRect(box, 6, 6);
            const QRect line(box.left() + 12, y_ + 7, width - 18, 16);
            write(line, metric.label, fontOf(11, true), Tone::Muted);
            write(line.translated(0, 21), metric.value, fontOf(20, true), Tone::Text);
            write(line.translated(0, 42), metric.note, fontOf(11), metric.noteTone);
        }
        y_ += 72;
    }

    void addContent(const std::vector<Note>& notes) {
        for (const auto& [kind, title, text] : notes) {
            const bool edit = kind == Note::Kind::Edit;
            const Tone ground = edit ? Tone::Window : kind == Note::Kind::Error ? Tone::DangerSoft : Tone::AccentSoft;
            const auto pad = [&] {
                painter_.fillRect(QRect(margin, y_, width_, gap + 1), color(ground));
                y_ += gap;
            };
            needRoom(9 * gap);
            pad();
            addText(title, fontOf(12, true), kind == Note::Kind::Error ? Tone::Danger : Tone::Text, ground);
            for (const QString& line : text.split('\n')) {
                addText(line, edit ? codeFont() : fontOf(12),
                        !edit                  ? Tone::Text
                        : line.startsWith('+') ? Tone::Success
                                               : Tone::Danger,
                        ground);
            }
            pad();
            y_ += gap;
        }
    }

    void addContent(const TextTable& table) {
        constexpr int rowHeight = 19;
        int units = 0;
        std::ranges::for_each(table.columns, [&](const TextTable::Column& column) { units += column.width; });
        const auto addRow = [&](const auto& cellAt, bool heading) {
            int left = margin;
            for (int index = 0; index < std::ssize(table.columns); ++index) {
                const int width = width_ * table.columns[index].width / units;
                const TextTable::Cell cell = cellAt(index);
                write({left + (index > 0 ? gap : 0), y_, width - gap - 4, rowHeight}, cell.text, fontOf(11, heading),
                      cell.glyph.name.isEmpty() ? cell.tone : cell.glyph.tone,
                      table.columns[index].numeric ? Qt::AlignRight : Qt::AlignLeft);
                left += width;
            }
            y_ += rowHeight;
            painter_.fillRect(QRectF(margin, y_, width_, 0.75), color(heading ? Tone::Faint : Tone::Rule));
        };
        int headedPage = 0;
        for (int row = 0; row < table.rows; ++row) {
            needRoom(rowHeight);
            if (std::exchange(headedPage, page_) != page_) {
                addRow(
                    [&](int index) {
                        return TextTable::Cell{.text = table.columns[index].heading, .tone = Tone::Muted};
                    },
                    true);
            }
            addRow([&](int index) { return table.cell(row, index); }, false);
        }
    }

    int laneCount() const { return int(report_.timeline->lanes.size()); }
    int laneHeight() const { return labelledRowHeight(*report_.timeline) + (laneCount() > 8 ? 0 : 6); }

    /// The room that the chart's heading and its first part need. A short chart is never divided.
    int chartStart() {
        plot_.scene = {.timeline = report_.timeline};
        return (7 * gap) + plot_.marginsHeight(width_) + (laneHeight() * std::min(laneCount(), 12));
    }

    /// A chart of more than a page goes on lane by lane, and has its tracks at the end. One of very many lanes is
    /// squeezed
    /// onto a page instead.
    void addContent(const Report::Chart& /*chart*/) {
        constexpr int mostLanes = 2000;
        const auto room = [this] { return bottom_ - y_ - plot_.marginsHeight(width_); };
        if (laneCount() > mostLanes) {
            return addLanes(0, laneCount(), double(room()) / laneCount());
        }
        int first = 0;
        while ((laneCount() - first) * laneHeight() > room()) {
            plot_.scene.tracks = false;
            const int count = std::min(laneCount() - first - 1, room() / laneHeight());
            addLanes(first, count, laneHeight());
            first += count;
            plot_.scene.tracks = true;
            needRoom(bottom_);
        }
        addLanes(first, laneCount() - first, laneHeight());
    }

    void addLanes(int first, int count, double height) {
        plot_.scene.firstLane = first;
        plot_.scene.laneHeight = height;
        const QSize size(width_ + (4 * gap), qRound(count * height) + plot_.marginsHeight(width_));
        plot_.arrange(size);
        painter_.save();
        painter_.translate(margin - (2 * gap), y_); // Its labels are indented by that much.
        plot_.toPainter(&painter_, size.width(), size.height());
        painter_.restore();
        y_ += size.height();
    }

    const Report& report_;
    QPdfWriter& pdf_;
    QCPPainter painter_;
    TimelinePlot plot_;
    int width_;
    int bottom_;
    int y_ = margin;
    int page_ = 0;
};

} // namespace

QByteArray pdfOf(const Report& report) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setTitle(printable(report.title));
    pdf.setCreator("Millrace");
    pdf.setResolution(96);
    pdf.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Landscape, {}});
    PdfPageWriter(report, pdf).run();
    return buffer.data();
}

} // namespace millrace::ui
