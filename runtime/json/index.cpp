#include "runtime/json/index.h"

#include "runtime/json/field_events.h"
#include "runtime/json/parser.h"
#include "runtime/m/host.h"

#include <set>

namespace millrace::json {
namespace {

using plan::Storage;

class Indexer : public FieldEvents<Indexer> {
public:
    explicit Indexer(const QByteArray& text) : index_(std::make_shared<Index>(Index{text})) {}

    /// Moves past the object at `position`. False if there is none.
    bool add(qsizetype& position) {
        m::checkCancelled();
        index_->starts.push_back(position);
        std::swap(shape_, lastShape_);
        shape_.clear();
        return parseObject(index_->text, position) &&
               ((shape_ == lastShape_ && index_->starts.size() > 1) || addShape());
    }

    std::shared_ptr<const Index> result() {
        for (const Seen& field : fields_) {
            // As in a table in memory, whole numbers pass among doubles.
            const bool passes = field.others == Storage::Double && field.wholes == Storage::Integer;
            index_->storages.insert(QString::fromStdString(field.name),
                                    passes ? field.others : plan::unite(field.wholes, field.others));
        }
        return index_;
    }

    void onKey(std::string_view name) {
        const size_t position = shape_.size();
        if (position < lastShape_.size() && fields_[lastShape_[position]].name == name) {
            shape_.push_back(lastShape_[position]);
            return;
        }
        const auto [entry, isNew] = numbers_.try_emplace(std::string(name), fields_.size());
        if (isNew) {
            fields_.push_back({entry->first});
        }
        shape_.push_back(entry->second);
    }

    void onLogical(bool /*value*/) { note(Storage::Logical); }
    void onNested() { note(Storage::Opaque); }

    // An escape can spell half of a surrogate pair, which the engine refuses.
    void onText(std::string_view text) {
        note(text.find('\xED') == std::string_view::npos || QByteArrayView(text).isValidUtf8() ? Storage::Text
                                                                                               : Storage::Opaque);
    }

    void onNumber(std::string_view digits) {
        constexpr size_t exactInDouble = 15;
        if (!isWhole(digits)) {
            note(Storage::Double);
        } else if (digits.size() <= exactInDouble) {
            fields_[shape_.back()].wholes = Storage::Integer;
        } else {
            note(plan::Proven::of(numberOf(digits)));
        }
    }

private:
    struct Seen {
        std::string name;
        plan::Proven wholes = Storage::Null;
        plan::Proven others = Storage::Null;
    };

    void note(plan::Proven storage) {
        plan::Proven& others = fields_[shape_.back()].others;
        others = others == storage ? storage : plan::unite(others, storage);
    }

    /// False for a name that occurs twice, and for objects that are no table since they have so little in common.
    bool addShape() {
        constexpr size_t most = 50'000;
        if (!shapes_.insert(shape_).second) {
            return true;
        }
        QStringList& names = index_->shapes.emplace_back();
        for (const size_t field : shape_) {
            names << QString::fromStdString(fields_[field].name);
        }
        return names.removeDuplicates() == 0 && shapes_.size() <= most;
    }

    std::shared_ptr<Index> index_;
    std::vector<Seen> fields_;
    std::unordered_map<std::string, size_t> numbers_;
    std::vector<size_t> shape_;
    std::vector<size_t> lastShape_;
    std::set<std::vector<size_t>> shapes_;
};

} // namespace

qsizetype afterSpace(const QByteArray& text, qsizetype position) {
    const char* bytes = text.constData();
    while (bytes[position] == ' ' || bytes[position] == '\n' || bytes[position] == '\r' || bytes[position] == '\t') {
        ++position;
    }
    return position;
}

std::shared_ptr<const Index> Index::ofArray(const QByteArray& text, qsizetype& position) {
    Indexer indexer(text);
    qsizetype next = position;
    do {
        next = afterSpace(text, next + 1);
        if (!indexer.add(next)) {
            return nullptr;
        }
        next = afterSpace(text, next);
    } while (text.constData()[next] == ',');
    if (text.constData()[next] != ']') {
        return nullptr;
    }
    position = next + 1;
    return indexer.result();
}

std::shared_ptr<const Index> Index::ofLines(const QByteArray& text) {
    const auto hasBreak = [&](qsizetype from, qsizetype to) {
        const std::string_view part(text.constData() + from, to - from);
        return part.find('\n') != std::string_view::npos || part.find('\r') != std::string_view::npos;
    };
    Indexer indexer(text);
    for (qsizetype start = afterSpace(text, 0); start < text.size();) {
        qsizetype end = start;
        if (!indexer.add(end) || hasBreak(start, end)) {
            return nullptr;
        }
        start = afterSpace(text, end);
        if (start < text.size() && !hasBreak(end, start)) {
            return nullptr;
        }
    }
    return indexer.result();
}

} // namespace millrace::json
