#include "ui/help/manual.h"

#include <QFile>
#include <QRegularExpression>

namespace millrace::ui::manual {
namespace {

std::vector<Page> readContents() {
    QFile readme(":/manual/README.md");
    readme.open(QIODevice::ReadOnly);
    const QRegularExpression entry(R"(^\| \[(.+?)\]\(docs/(.+?)\))", QRegularExpression::MultilineOption);
    std::vector<Page> found;
    for (const QRegularExpressionMatch& match : entry.globalMatch(QString::fromUtf8(readme.readAll()))) {
        found.push_back({match.captured(1), urlOf(match.captured(2))});
    }
    return found;
}

} // namespace

const std::vector<Page>& pages() {
    static const std::vector<Page> all = readContents();
    return all;
}

QUrl urlOf(const QString& link) {
    return {"qrc:/manual/docs/" + link};
}

QString anchorOf(const QString& heading) {
    static const QRegularExpression punctuation(R"([^\w\- ])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

} // namespace millrace::ui::manual
