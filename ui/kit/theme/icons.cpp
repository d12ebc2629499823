#include "ui/kit/theme/icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPaintEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace millrace::ui {
namespace {

void drawLines(QPainter& painter, const QRect& area, const Glyph& glyph) {
    QFile file(":/icons/" + glyph.name + ".svg");
    if (file.open(QIODevice::ReadOnly)) {
        QSvgRenderer(file.readAll().replace("currentColor", color(glyph.tone).name().toLatin1()))
            .render(&painter, area);
    } else {
        qWarning("The icon %s is in no list of resources/icons", qPrintable(glyph.name));
    }
}

QPixmap render(const Glyph& glyph, int pixels) {
    const QString key = glyph.name + color(glyph.tone).name() + QString::number(pixels);
    QPixmap picture;
    if (!QPixmapCache::find(key, &picture)) {
        picture = QPixmap(pixels, pixels);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        drawLines(painter, picture.rect(), glyph);
        painter.end();
        QPixmapCache::insert(key, picture);
    }
    return picture;
}

class TintedIcon : public QIconEngine {
public:
    explicit TintedIcon(Glyph glyph) : glyph_(std::move(glyph)) {}

    QIconEngine* clone() const override { return new TintedIcon(glyph_); }
    QString iconName() override { return glyph_.name; }

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
        paintGlyph(*painter, area, inState(mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        return render(inState(mode, state), std::min(size.width(), size.height()));
    }

private:
    Glyph inState(QIcon::Mode mode, QIcon::State state) const {
        if (mode == QIcon::Disabled) {
            return {glyph_.name, Tone::Faint};
        }
        return {glyph_.name, state == QIcon::On ? Tone::Accent : glyph_.tone};
    }

    Glyph glyph_;
};

} // namespace

QIcon icon(const Glyph& glyph) {
    return QIcon(new TintedIcon(glyph));
}

void paintGlyph(QPainter& painter, const QRect& area, const Glyph& glyph) {
    const int side = std::min(area.width(), area.height());
    if (glyph.name.isEmpty() || side <= 0) {
        return;
    }
    const QRect square(area.left() + ((area.width() - side) / 2), area.top() + ((area.height() - side) / 2), side,
                       side);
    if (isVector(painter)) {
        drawLines(painter, square, glyph);
    } else {
        painter.drawPixmap(square, render(glyph, qRound(side * painter.device()->devicePixelRatioF())));
    }
}

bool isVector(const QPainter& painter) {
    return painter.paintEngine()->type() == QPaintEngine::SVG || painter.paintEngine()->type() == QPaintEngine::Pdf;
}

} // namespace millrace::ui
