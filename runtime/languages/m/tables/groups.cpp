#include "runtime/languages/m/tables/groups.h"

#include "runtime/languages/m/criteria/criteria.h"
#include "runtime/languages/m/standard.h"
#include "runtime/languages/m/tables/building.h"
#include "runtime/languages/m/tables/tables.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/context.h"
#include "runtime/values/list.h"

namespace millrace::m {
namespace {

enum class GroupKind : std::uint8_t { Local, Global };

/// Says which keys belong together. A comparer sees a key as a record, or bare if its column was named by a text.
class KeyComparer {
public:
    KeyComparer(const Value& columns, const Value& comparer)
        : names_(columns.is(Kind::Text) ? nullptr : make<Names>(columns.list().texts())), comparer_(comparer),
          equality_({}, comparer) {}

    bool isCustom() const { return equality_.isCustom(); }

    /// Keys that a comparer of the library takes as equal become the same.
    Key canonical(Key key) const {
        for (Value& part : key) {
            part = equality_.keyOf(part);
        }
        return key;
    }

    /// Zero if two canonical keys belong together. Only a custom comparer also orders them.
    double compare(const Key& first, const Key& second) const {
        if (!isCustom()) {
            return KeyEqual()(first, second) ? 0 : 1;
        }
        return comparer_.function()(shown(first), shown(second)).real();
    }

private:
    Value shown(const Key& key) const {
        return names_ ? make<Record>(names_, std::vector<Lazy>(key.begin(), key.end())) : key[0];
    }

    Ref<const Names> names_;
    Value comparer_;
    Equality equality_;
};

/// Numbers the groups that keys fall into, in order of first appearance.
class GroupNumbers {
public:
    explicit GroupNumbers(KeyComparer comparer) : comparer_(std::move(comparer)) {}

    size_t of(const Key& raw) {
        const Key key = comparer_.canonical(raw);
        const auto [entry, added] = known_.try_emplace(key, known_.size());
        if (added && comparer_.isCustom()) {
            entry->second = search(key);
        }
        return entry->second;
    }

private:
    // A comparer that orders keys allows a binary search. One that only tells them apart has to see every group.
    size_t search(const Key& key) {
        const auto verdict = [&](size_t group) {
            checkCancelled();
            return comparer_.compare(firsts_[group], key);
        };
        auto place = sorted_.end();
        if (orders_) {
            place = std::ranges::partition_point(sorted_, [&](size_t group) { return verdict(group) < 0; });
            if (place != sorted_.end() && verdict(*place) == 0) {
                return *place;
            }
            if (!sorted_.empty()) {
                const size_t neighbour = place == sorted_.end() ? sorted_.back() : *place;
                orders_ = verdict(neighbour) * comparer_.compare(key, firsts_[neighbour]) < 0;
            }
        }
        for (size_t group = 0; !orders_ && group < firsts_.size(); ++group) {
            if (verdict(group) == 0) {
                return group;
            }
        }
        sorted_.insert(place, firsts_.size());
        firsts_.push_back(key);
        return firsts_.size() - 1;
    }

    KeyComparer comparer_;
    KeyMap<size_t> known_;
    std::vector<Key> firsts_;
    std::vector<size_t> sorted_;
    bool orders_ = true;
};

Value groupGlobally(const Table& table, const std::vector<int>& keys, const Aggregates& aggregates,
                    const KeyComparer& comparer) {
    const auto open = [&table, keys, aggregates, comparer](m::Demand) {
        GroupNumbers numbers(comparer);
        std::vector<Key> firsts;
        std::vector<std::vector<m::Row>> groups;
        const m::RowCursor next = table.open();
        for (m::Row row; next(row);) {
            Key key = keyAt(row, keys);
            const size_t number = numbers.of(key);
            if (number == groups.size()) {
                firsts.push_back(std::move(key));
                groups.emplace_back();
            }
            groups[number].push_back(std::exchange(row, {}));
        }
        return aggregates.rowsOf(std::move(firsts), std::move(groups));
    };
    m::Schema schema = aggregates.schema(keys);
    schema.keys = {{schema.names->list().first(std::ssize(keys)), true}};
    return plan::makeTable(schema, "Table.Group with a comparer", {&table}, open);
}

// Each row is compared with the first of the run, which lets a comparer say "start a group at each heading".
Value groupLocally(const Table& table, const std::vector<int>& keys, const Aggregates& aggregates,
                   const KeyComparer& comparer) {
    const auto step = [keys, aggregates, comparer, ahead = m::Row(),
                       more = std::optional<bool>()](const m::RowCursor& next, m::Row& row) mutable {
        if (!more) {
            more = next(ahead);
        }
        if (!*more) {
            return false;
        }
        const Key key = keyAt(ahead, keys);
        const Key first = comparer.canonical(key);
        std::vector<m::Row> members;
        do {
            members.push_back(std::exchange(ahead, {}));
            more = next(ahead);
        } while (*more && comparer.compare(first, comparer.canonical(keyAt(ahead, keys))) == 0);
        row = aggregates.rowOf(key, std::move(members));
        return true;
    };
    return streamedFrom(table, aggregates.schema(keys), "Table.Group with GroupKind.Local", step);
}

Value group(Arguments given) {
    const Table& table = given[0].table();
    const std::vector<int> keys = positionsOf(table, given[1]);
    const Aggregates aggregates(given[2], table.schema());
    if (GroupKind(choiceOf(given[3], "GroupKind", 1, int(GroupKind::Global))) == GroupKind::Local) {
        return groupLocally(table, keys, aggregates, KeyComparer(given[1], given[4]));
    }
    return given[4].isNull() ? plan::group(table, keys, aggregates.outputs())
                             : groupGlobally(table, keys, aggregates, KeyComparer(given[1], given[4]));
}

Value partition(Arguments given) {
    const std::int64_t count = countOf(given[2]);
    if (count == 0) {
        throw expressionError("A table must be partitioned into at least one group.", given[2]);
    }
    Signature signature = Signature::of({"hash", "group"});
    signature.result = {Kind::Logical};
    const Value belongs = makePureFunction(signature, [count](Arguments numbers) {
        const std::int64_t rest = numbers[0].integer() % count;
        return (rest < 0 ? rest + count : rest) == numbers[1].integer();
    });
    const plan::ScalarPtr hash = plan::call(given[3], {plan::cell(given[0].table().position(given[1].text()))});
    return makeIndexedList(count, [table = given[0], belongs, hash](std::int64_t number) {
        return Lazy::defer(
            [=] { return plan::filter(table.table(), plan::call(belongs, {hash, plan::constant(number)})); });
    });
}

Value partitionKey(Arguments given) {
    const Value type = given[0].ascribedType();
    return type.isNull() ? type : standardLibrary()["Type.TablePartitionKey"].function()(type);
}

/// A table's columns have no place for the key, so it goes with the type that is ascribed to the value.
Value withPartitionKey(const Value& table, const Value& key) {
    return table.withAscribedType(standardLibrary()["Type.ReplaceTablePartitionKey"].function()(typeOf(table), key));
}

Value partitionValues(Arguments given) {
    const Value key = partitionKey(given);
    if (key.isNull() || key.list().count() == 0) {
        return plan::makeTable(m::Schema(), std::vector<m::Row>(1));
    }
    const m::TableRef columns = given[0].table().selectColumns(key.list().texts());
    return plan::distinct(*columns, positionsOf(*columns, key));
}

Value fromPartitions(Arguments given) {
    const Value type = given[2].isNull() ? primitiveType(Kind::Any) : given[2];
    std::vector<m::TableRef> tables;
    QStringList key;
    for (const Value& partition : given[1].list().values()) {
        const std::vector<Value> pair = partition.list().values();
        if (pair.size() != 2) {
            throw expressionError("Each partition must be a list of the form {value, table}.", partition);
        }
        std::vector<plan::Output> outputs = plan::outputsOf(pair[1].table());
        outputs.push_back({given[0].text(), type, plan::constant(pair[0])});
        tables.push_back(plan::project(pair[1].table(), outputs));
        const Value inner = partitionKey(Arguments(pair).subspan(1));
        key << (inner.isNull() ? QStringList() : inner.list().texts());
    }
    if (tables.empty()) {
        tables.push_back(plan::makeTable(m::Schema({given[0].text()}, {{type}}), std::vector<m::Row>()));
    }
    key << given[0].text();
    key.removeDuplicates();
    return withPartitionKey(plan::append(tables), makeList(key));
}

} // namespace

Aggregates::Aggregates(const Value& specifications, m::Schema members) : members_(std::move(members)) {
    for (const Value& specification : specificationsOf(specifications)) {
        const std::vector<Value> parts = specification.list().values();
        if (parts.size() < 2 || parts.size() > 3) {
            throw expressionError("Each aggregate must be a list of the form {name, function, type}.", specification);
        }
        outputs_.push_back(
            {parts[0].text(), resultType(parts.size() == 3 ? parts[2] : Value(), parts[1]), plan::each(parts[1])});
    }
}

m::Schema Aggregates::schema(const std::vector<int>& keys) const {
    QStringList names;
    std::vector<m::Column> columns;
    for (const int key : keys) {
        names << (*members_.names)[key];
        columns.push_back(members_.columns[key]);
    }
    for (const plan::Output& output : outputs_) {
        names << output.name;
        columns.push_back({output.type});
    }
    return m::Schema(names, columns);
}

m::Row Aggregates::rowOf(const Key& key, std::vector<m::Row> members) const {
    const Value table = plan::makeTable(members_, std::move(members));
    m::Row row(key.begin(), key.end());
    for (const plan::Output& output : outputs_) {
        row.push_back(
            Lazy::defer([aggregate = output.value, table] { return plan::interpret(*aggregate, {}, table); }));
    }
    return row;
}

m::RowCursor Aggregates::rowsOf(std::vector<Key> keys, std::vector<std::vector<m::Row>> groups) const {
    return [*this, keys = std::move(keys), groups = std::move(groups), done = size_t(0)](m::Row& row) mutable {
        if (done == groups.size()) {
            return false;
        }
        row = rowOf(keys[done], std::move(groups[done]));
        ++done;
        return true;
    };
}

void addTableGroups(Library& library) {
    library.addValue("GroupKind.Local", "A group is a run of neighbouring rows with one key.", int(GroupKind::Local));
    library.addValue("GroupKind.Global", "A group is all rows with one key.", int(GroupKind::Global));
    library.add(
        "Table.Group(table as table, key as any, aggregatedColumns as list, optional groupKind as nullable number, "
        "optional comparer as nullable function) as table",
        "Gives a row for each key, with aggregates of the rows that have it.", group);
    library.add("Table.Partition(table as table, column as text, groups as number, hash as function) as list",
                "Deals the rows into a number of tables, by the remainder of a hash of one column.", partition);
    library.add("Table.FromPartitions(partitionColumn as text, partitions as list, "
                "optional partitionColumnType as nullable type) as table",
                "Appends the tables of {value, table} pairs, with a column that holds each one's value.",
                fromPartitions);
    library.add("Table.PartitionKey(table as table) as nullable list",
                "The columns that a table is partitioned by, or null.", partitionKey);
    library.add("Table.ReplacePartitionKey(table as table, partitionKey as nullable list) as table",
                "Declares the columns that a table is partitioned by, or with null that there are none.",
                [](Arguments given) { return withPartitionKey(given[0], given[1]); });
    library.add("Table.PartitionValues(table as table) as table",
                "A row for each partition, with its values of the partition key.", partitionValues);
}

} // namespace millrace::m
