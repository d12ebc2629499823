#include "ui/kit/text/wording.h"
#include "ui/kit/theme/icons.h"
#include "ui/runs/reports/report.h"
#include "ui/runs/timeline/timeline_plot.h"

#include <QBuffer>
#include <QRegularExpression>
#include <QSvgGenerator>

namespace millrace::ui {
namespace {

/// The whole timeline at once. Past some hundreds of lanes they are squeezed, so that it stays a picture.
class Picture {
public:
    Picture(const Report& report, bool titled, bool hasLanes = true)
        : report_(report), top_(titled ? 6 * gap + (18 * int(report.subtitles.size())) : 0) {
        constexpr int width = 1100;
        constexpr int tallestLanes = 9000;
        const int lanes = std::max(1, int(report.timeline->lanes.size()));
        const int rowHeight = labelledRowHeight(*report.timeline) + (lanes > 30 ? 0 : 10);
        const int height = !hasLanes ? 1 : lanes * rowHeight <= tallestLanes ? lanes * rowHeight : 800;
        plot_.scene = {.timeline = report.timeline, .laneHeight = double(height) / lanes, .lanes = hasLanes};
        chart_ = {width, height + plot_.marginsHeight(width)};
        plot_.arrange(chart_);
    }

    QSize size() const { return chart_ + QSize(0, top_); }

    void paint(QPaintDevice& device) {
        QCPPainter painter(&device);
        painter.setMode(QCPPainter::pmVectorized, isVector(painter));
        painter.fillRect(QRect({}, size()), color(Tone::Surface));
        if (top_ > 0) {
            paintTitle(painter);
        }
        painter.translate(0, top_);
        plot_.toPainter(&painter, chart_.width(), chart_.height());
    }

private:
    void paintTitle(QPainter& painter) const {
        QFont font = smallFont();
        painter.setFont(font);
        painter.setPen(color(Tone::Muted));
        for (int line = 0; line < report_.subtitles.size(); ++line) {
            painter.drawText(2 * gap, (6 * gap) + 2 + (18 * line), printable(report_.subtitles[line]));
        }
        font.setPixelSize(18);
        font.setWeight(QFont::DemiBold);
        painter.setFont(font);
        painter.setPen(color(Tone::Text));
        painter.drawText(2 * gap, (4 * gap) - 2, printable(report_.title));
    }

    const Report& report_;
    int top_;
    QSize chart_;
    TimelinePlot plot_;
};

QString svgText(const Report& report, bool titled, bool lanes = true) {
    Picture picture(report, titled, lanes);
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setViewBox(QRect({}, picture.size()));
    generator.setResolution(96);
    generator.setTitle("Timeline");
    picture.paint(generator);
    // Qt opens a group at each change of the painter, used or not, and names no font to fall back on.
    static const QRegularExpression unused(R"(<g [^>]*>\s*</g>\s*|<desc>[^<]*</desc>)");
    static const QRegularExpression family(R"re((font-family="[^"]*)")re");
    return QString::fromUtf8(buffer.data()).remove(unused).replace(family, R"(\1, system-ui, sans-serif")");
}

} // namespace

QByteArray pngOf(const Report& report) {
    constexpr int density = 2;
    Picture picture(report, true);
    QImage image(picture.size() * density, QImage::Format_RGB32);
    image.setDevicePixelRatio(density);
    picture.paint(image);
    QBuffer buffer;
    image.save(&buffer, "PNG");
    return buffer.data();
}

QByteArray svgOf(const Report& report) {
    return svgText(report, true).toUtf8();
}

QByteArray inlineSvgOf(const Report& report, bool lanes) {
    const QString text = svgText(report, false, lanes);
    return text.mid(text.indexOf("<svg")).toUtf8();
}

} // namespace millrace::ui
