#include "ui/console/charts/chart_file.h"

#include "model/save_file.h"
#include "ui/console/charts/chart_plot.h"
#include "ui/kit/theme/icons.h"

#include <QPdfWriter>
#include <QSvgGenerator>

namespace millrace::ui {
namespace {

QSize sizeFor(const kql::Chart& chart) {
    const int bars = chart.kind == kql::Chart::Kind::Bar ? int(chart.categories.size()) : 0;
    const int panels = chart.inPanels ? int(chart.series.size()) : 1;
    return {1100, std::clamp(panels * std::max(200, 80 + (20 * bars)), bars > 0 ? 320 : 560, 4000)};
}

void paint(const kql::Chart& chart, QPaintDevice& device) {
    ChartPlot plot;
    plot.setChart(chart);
    const QSize size = sizeFor(chart);
    plot.setViewport({{}, size});
    plot.replot(); // The ticks go by the lengths of the last layout.
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, isVector(painter));
    plot.toPainter(&painter, size.width(), size.height());
}

} // namespace

void writeChart(const kql::Chart& chart, const QString& file) {
    constexpr int density = 2;
    constexpr int dotsPerInch = 96;
    const QString kind = QFileInfo(file).suffix().toLower();
    const QSize size = sizeFor(chart);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (kind == "png") {
        QImage image(size * density, QImage::Format_RGB32);
        image.setDevicePixelRatio(density);
        paint(chart, image);
        image.save(&buffer, "PNG");
    } else if (kind == "svg") {
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        generator.setViewBox(QRect({}, size));
        generator.setResolution(dotsPerInch);
        paint(chart, generator);
    } else if (kind == "pdf") {
        QPdfWriter writer(&buffer);
        writer.setResolution(dotsPerInch);
        writer.setPageSize(QPageSize(QSizeF(size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        paint(chart, writer);
    } else {
        throw Failure("The name of a chart's file must end in .png, .svg or .pdf.", {.file = file});
    }
    saveFile(file, buffer.data(), "The chart could not be written");
}

} // namespace millrace::ui
