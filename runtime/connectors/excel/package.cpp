#include "runtime/connectors/excel/package.h"

#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"
#include "runtime/values/text/code_pages.h"

#include <QDir>
#include <QRegularExpression>
#include <QUrl>

#include <expat.h>
#include <zip.h>

#include <charconv>

namespace millrace::excel {
namespace {

constexpr int chunkSize = 64 << 10;
constexpr qint64 largestPart = qint64(4) << 30;
constexpr size_t longestText = size_t(16) << 20;
constexpr int deepestNesting = 200;

std::string_view withoutPrefix(std::string_view name) {
    return name.substr(name.find(':') + 1);
}

/// Names of parts ignore case, and some programs on Windows write them with backslashes.
QString keyOf(QString part) {
    part.replace('\\', '/');
    return part.mid(part.startsWith('/') ? 1 : 0).toLower();
}

/// Passes Expat's events on. An exception must not cross its C frames, so it waits here.
class XmlParser {
public:
    XmlParser(const XmlHandler& handler, const Package& package) : handler_(handler), package_(package) {
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(parser_.get(), guarded<&XmlParser::start>, guarded<&XmlParser::end>);
        XML_SetCharacterDataHandler(parser_.get(), guarded<&XmlParser::characters>);
    }

    /// An empty chunk is the last. Returns what is wrong with the XML, or null.
    const char* parse(const char* chunk, int size) {
        const bool parsed = XML_Parse(parser_.get(), chunk, size, size == 0) == XML_STATUS_OK;
        if (thrown_) {
            std::rethrow_exception(thrown_);
        }
        return parsed ? nullptr : XML_ErrorString(XML_GetErrorCode(parser_.get()));
    }

private:
    template <auto Method, typename... Arguments>
    static void guarded(void* data, Arguments... arguments) {
        auto& self = *static_cast<XmlParser*>(data);
        try {
            (self.*Method)(arguments...);
        } catch (...) {
            self.thrown_ = std::current_exception();
            XML_StopParser(self.parser_.get(), XML_FALSE);
        }
    }

    void start(const char* name, const char** attributes) {
        text_.clear();
        if (++depth_ > deepestNesting) {
            throw package_.unreadable(QString("its XML is nested more than %1 levels deep").arg(deepestNesting));
        }
        if (handler_.onStart) {
            handler_.onStart(withoutPrefix(name), Attributes(attributes));
        }
    }

    void end(const char* name) {
        --depth_;
        if (handler_.onEnd) {
            handler_.onEnd(withoutPrefix(name), text_);
        }
        text_.clear();
    }

    void characters(const char* text, int size) {
        if (text_.append(text, size).size() > longestText) {
            throw package_.unreadable("it holds a text of more than 16 MB");
        }
        if (handler_.onText) {
            handler_.onText({text, static_cast<std::size_t>(size)});
        }
    }

    const XmlHandler& handler_;
    const Package& package_;
    std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr), XML_ParserFree};
    std::string text_;
    int depth_ = 0;
    std::exception_ptr thrown_;
};

} // namespace

std::string_view Attributes::operator[](std::string_view name) const {
    for (const char** pair = pairs_; *pair; pair += 2) {
        if (withoutPrefix(pair[0]) == name) {
            return pair[1];
        }
    }
    return {};
}

QString Attributes::text(std::string_view name) const {
    return unescaped((*this)[name]);
}

int Attributes::number(std::string_view name, int fallback) const {
    const std::string_view digits = (*this)[name];
    std::from_chars(digits.begin(), digits.end(), fallback);
    return fallback;
}

bool Attributes::flag(std::string_view name) const {
    return (*this)[name] == "1" || (*this)[name] == "true";
}

Package::Package(const m::Binary& content)
    : name_(content.name().isEmpty() ? "The binary" : "'" + content.name() + "'"),
      bytes_(content.hasLocalFile() ? QByteArray() : content.bytes()) {
    open(content.hasLocalFile() ? content.file() : QString(), content.remote());
}

Package::Package(const QString& path, const QString& name) : name_("'" + name + "'") {
    open(path, nullptr);
}

void Package::open(const QString& path, std::shared_ptr<const void> owner) {
    zip_source_t* source = path.isEmpty() ? zip_source_buffer_create(bytes_.constData(), bytes_.size(), 0, nullptr)
                                          : zip_source_file_create(QFile::encodeName(path).constData(), 0, -1, nullptr);
    zip* archive = source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr;
    if (!archive) {
        zip_source_free(source);
        throw unreadable("it is not an .xlsx file, or it is cut short");
    }
    archive_.reset(archive, [copy = std::move(owner)](zip* opened) { zip_discard(opened); });
    for (zip_int64_t position = 0; position < zip_get_num_entries(archive, 0); ++position) {
        parts_.insert(keyOf(QString::fromUtf8(zip_get_name(archive, position, 0))), position);
    }
}

std::optional<quint64> Package::positionOf(const QString& part) const {
    const auto found = parts_.find(keyOf(part));
    return found == parts_.end() ? std::nullopt : std::optional(*found);
}

void Package::unpack(const QString& part, const std::function<void(std::string_view)>& take) const {
    const std::optional<quint64> position = positionOf(part);
    if (!position) {
        throw unreadable("its part " + part + " is missing");
    }
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive_.get(), *position, 0),
                                                                  zip_fclose);
    if (!file) {
        throw unreadable(part + ": " + zip_strerror(archive_.get()));
    }
    std::vector<char> chunk(chunkSize);
    for (qint64 total = 0, size = chunkSize; size > 0; total += size) {
        m::checkCancelled();
        size = zip_fread(file.get(), chunk.data(), chunk.size());
        if (size < 0 || total > largestPart) {
            throw unreadable(part + ": " + (size < 0 ? zip_file_strerror(file.get()) : "it unpacks to more than 4 GB"));
        }
        take({chunk.data(), size_t(size)});
    }
}

void Package::read(const QString& part, const XmlHandler& handler) const {
    XmlParser parser(handler, *this);
    unpack(part, [&](std::string_view chunk) {
        if (const char* fault = parser.parse(chunk.data(), int(chunk.size()))) {
            throw unreadable(part + ": " + fault);
        }
    });
}

std::vector<Relationship> Package::relationshipsOf(const QString& part) const {
    const QString folder = part.left(part.lastIndexOf('/') + 1);
    const QString list = relationshipsPartOf(part);
    std::vector<Relationship> found;
    const auto add = [&](std::string_view name, const Attributes& attributes) {
        if (name == "Relationship") {
            const QString target = QUrl::fromPercentEncoding(attributes.text("Target").toUtf8()).replace('\\', '/');
            found.push_back({attributes.text("Id"), attributes.text("Type").section('/', -1),
                             QDir::cleanPath(target.startsWith('/') ? target.mid(1) : folder + target)});
        }
    };
    if (positionOf(list)) {
        read(list, {add});
    }
    return found;
}

m::Error Package::unreadable(const QString& reason) const {
    return m::dataFormatError(name_ + " cannot be read as an Excel workbook: " + reason + ".");
}

QString relationshipsPartOf(const QString& part) {
    const qsizetype name = part.lastIndexOf('/') + 1;
    return part.left(name) + "_rels/" + part.mid(name) + ".rels";
}

QString escaped(const QString& text) {
    static const QRegularExpression special(R"([\x00-\x08\x0B-\x1F\x{FFFE}\x{FFFF}]|_(?=x[0-9A-Fa-f]{4}_))");
    QString result;
    qsizetype done = 0;
    if (std::ranges::any_of(
            text, [](QChar unit) { return unit == '_' || unit.unicode() < ' ' || unit.unicode() >= 0xFFFE; })) {
        for (const QRegularExpressionMatch& match : special.globalMatch(text)) {
            result += text.sliced(done, match.capturedStart() - done) +
                      QString::asprintf("_x%04X_", text[match.capturedStart()].unicode());
            done = match.capturedEnd();
        }
    }
    return done == 0 ? text : result + text.sliced(done);
}

QString unescaped(std::string_view text) {
    constexpr qsizetype escapeSize = 7;
    QString result = text::fromUtf8(text);
    for (qsizetype at = result.indexOf(u"_x"); at >= 0 && at + escapeSize <= result.size();
         at = result.indexOf(u"_x", at + 1)) {
        bool isHex = false;
        const ushort unit = QStringView(result).mid(at + 2, 4).toUShort(&isHex, 16);
        if (isHex && result[at + escapeSize - 1] == '_') {
            result.replace(at, escapeSize, QChar(unit));
        }
    }
    return result;
}

} // namespace millrace::excel
