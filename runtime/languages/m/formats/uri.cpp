#include "runtime/languages/m/formats/formats.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/list.h"

#include <QRegularExpression>
#include <QUrl>

namespace millrace::m {
namespace {

QString escaped(const QString& text) {
    return QString::fromLatin1(QUrl::toPercentEncoding(text));
}

Value buildQueryString(Arguments given) {
    const Record& query = given[0].record();
    QStringList pairs;
    for (int field = 0; field < query.size(); ++field) {
        const Value& value = query.fields()[field].get();
        for (const QString& text : value.is(Kind::List) ? value.list().texts() : QStringList(value.text())) {
            pairs << escaped((*query.names())[field]) + '=' + escaped(text);
        }
    }
    return pairs.join('&');
}

/// Left to itself, QUrl takes one stray percent sign to mean that none of the others starts an escape either.
QUrl urlOf(const QString& text) {
    static const QRegularExpression stray("%(?![0-9A-Fa-f]{2})");
    return QUrl(text.trimmed().replace(stray, "%25"));
}

int defaultPort(const QUrl& url) {
    static const QHash<QString, int> ports = {{"http", 80}, {"https", 443}, {"ws", 80},    {"wss", 443},
                                              {"ftp", 21},  {"ldap", 389},  {"mailto", 25}};
    return ports.value(url.scheme(), -1);
}

/// With dot segments resolved, a path that is never empty after a host, and no port that goes without saying.
QUrl canonical(QUrl url, const Value& source) {
    if (!url.isValid() || url.isRelative() || (url.scheme().startsWith("http") && url.host().isEmpty())) {
        throw dataFormatError("The text is not a valid absolute URI.", source);
    }
    if (url.port() == defaultPort(url)) {
        url.setPort(-1);
    }
    if (url.path().isEmpty() && !url.host().isEmpty()) {
        url.setPath("/");
    }
    return url.resolved(url);
}

Value combine(Arguments given) {
    const QUrl base = canonical(urlOf(given[0].text()), given[0]);
    const QUrl relative = urlOf(given[1].text());
    if (!relative.isEmpty() && !relative.isValid()) {
        throw dataFormatError("The text is not a valid URI.", given[1]);
    }
    return canonical(base.resolved(relative), given[1]).toString(QUrl::FullyEncoded);
}

/// A name that occurs several times gives a list, which is how Uri.BuildQueryString takes it.
Value queryRecord(const QUrl& url) {
    const auto decoded = [](QString text) { return QUrl::fromPercentEncoding(text.replace('+', ' ').toLatin1()); };
    QStringList names;
    QHash<QString, QStringList> values;
    for (const QString& pair : url.query(QUrl::FullyEncoded).split('&', Qt::SkipEmptyParts)) {
        const QString name = decoded(pair.section('=', 0, 0));
        if (!values.contains(name)) {
            names << name;
        }
        values[name] << decoded(pair.section('=', 1));
    }
    Fields fields;
    for (const QString& name : names) {
        const QStringList& texts = values[name];
        fields.emplace_back(name, texts.size() == 1 ? Value(texts[0]) : makeList(texts));
    }
    return makeRecord(fields);
}

Value parts(Arguments given) {
    // In `localhost:8080/a`, what looks like a scheme is a host.
    static const QRegularExpression scheme("^[A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+([/?#]|$))");
    const QString text = given[0].text().trimmed();
    const QUrl url = canonical(urlOf(scheme.match(text).hasMatch() ? text : "http://" + text), given[0]);
    return makeRecord({{"Scheme", url.scheme()},
                       {"Host", url.host().contains(':') ? '[' + url.host() + ']' : url.host()},
                       {"Port", url.port(defaultPort(url))},
                       {"Path", url.path(QUrl::FullyEncoded)},
                       {"Query", queryRecord(url)},
                       {"Fragment", url.fragment(QUrl::FullyDecoded)},
                       {"UserName", url.userName()},
                       {"Password", url.password()}});
}

} // namespace

void addUriFunctions(Library& library) {
    library.add("Uri.BuildQueryString(query as record) as text",
                "Writes fields as escaped name=value pairs; a list of texts repeats its name.", buildQueryString);
    library.add("Uri.Combine(baseUri as text, relativeUri as text) as text",
                "Resolves a relative address against a base, as a browser follows a link.", combine);
    library.add("Uri.EscapeDataString(data as text) as text",
                "Percent-encodes everything but ASCII letters, digits and -._~",
                [](Arguments given) { return escaped(given[0].text()); });
    library.add("Uri.Parts(absoluteUri as text) as record",
                "Takes an address apart, with its query as a record. Without a scheme it is taken as http.", parts);
}

} // namespace millrace::m
