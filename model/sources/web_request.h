#pragma once

#include "model/m/syntax.h"

#include <QStringList>

namespace millrace::sources {

/// All that the Web dialog asks. A *value* is M: a text, or a parameter as text.
struct WebRequest {
    enum class Paging : std::uint8_t { None, NextLink, PageNumber, Offset, Cursor };

    /// Names, each with its value.
    using Pairs = std::vector<std::pair<QString, QString>>;

    QStringList addressParts; ///< Values, which are joined.
    Pairs query;
    Pairs headers;
    QString apiKeyName;

    Paging paging = Paging::None;
    QStringList rowsPath; ///< The fields that lead to a page's list of records. None if the page is that list.
    QStringList nextPath; ///< Those that lead to its next link or its cursor.
    QString positionName; ///< Of the query parameter that takes the page number, the offset or the cursor.
    int firstPage = 1;

    bool isPaged() const { return paging != Paging::None; }
    bool operator==(const WebRequest&) const = default;
};

/// M for the content, or with paging for the list of the records of all pages. Pages are fetched as they are needed.
QString webRequestText(const WebRequest& request);

/// Empty if the expression says anything that a request cannot.
std::optional<WebRequest> readWebRequest(const syntax::Expression& expression);

/// `request`, with the paging that its first page shows signs of, and the place of its records.
WebRequest withLikelyPaging(WebRequest request, const QByteArray& firstPage);

} // namespace millrace::sources
