#pragma once

#include <QString>
#include <QUrl>

#include <vector>

/// The pages of docs/, as they are built into the program.
namespace millrace::ui::manual {

struct Page {
    QString title;
    QUrl url;
};

/// As the README's table lists them.
const std::vector<Page>& pages();

/// For a link such as "kql.md#charts".
QUrl urlOf(const QString& link);

/// What a link calls a heading, by GitHub's rule.
QString anchorOf(const QString& heading);

} // namespace millrace::ui::manual
