#include "runtime/values/text/parse.h"

#include "runtime/values/text/format.h"
#include "tests/support/suite.h"

#include <QTest>

#include <random>
#include <thread>

namespace millrace::text {
namespace {

const QStringList cultureNames = {"",      "en-US", "en-GB", "en-IN", "de-DE", "de-CH", "fr-FR", "es-ES",
                                  "it-IT", "nl-NL", "pt-BR", "sv-SE", "fi-FI", "da-DK", "pl-PL", "cs-CZ",
                                  "hu-HU", "bg-BG", "ru-RU", "el-GR", "tr-TR", "ja-JP", "zh-CN", "zh-TW",
                                  "ko-KR", "vi-VN", "th-TH", "ar-SA", "ar-EG", "fa-IR"};

/// The same sequence on every run.
class Chance {
public:
    int below(int limit) { return int(engine_() % unsigned(limit)); }
    std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[below(int(choices.size()))]; }
    const Culture& culture() { return Culture::named(cultureNames[below(int(cultureNames.size()))]); }

    std::string digits(int most) {
        std::string text;
        for (int count = below(most + 1); count > 0; --count) {
            text += char('0' + below(10));
        }
        return text;
    }

    std::string number(int limit, int width) {
        return QString::number(below(limit)).rightJustified(below(4) == 0 ? 1 : width, '0').toStdString();
    }

    /// Now and then, one byte is replaced by any other.
    std::string damaged(std::string text) {
        if (!text.empty() && below(8) == 0) {
            text[below(int(text.size()))] = char(below(256));
        }
        return text;
    }

private:
    std::mt19937 engine_{2024};
};

QString describe(const std::optional<Moment>& moment) {
    if (!moment) {
        return "refused";
    }
    const char* format = !moment->date  ? "HH:mm:ss.FFFFFFFK"
                         : moment->time ? "yyyy-MM-dd HH:mm:ss.FFFFFFFK"
                                        : "yyyy-MM-dd";
    return formatMoment(*moment, format, Culture::named(""));
}

QByteArray context(const std::string& text, const Culture& culture) {
    return QByteArray::fromStdString(text) + " in " + culture.name().toUtf8();
}

class ParseTest : public QObject {
    Q_OBJECT

private slots:
    void numbers_data() {
        QTest::addColumn<QString>("culture");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* culture, const char* text, const char* expected) {
            QTest::addRow("%s '%s'", culture, text) << culture << text << expected;
        };
        row("en-US", "3,423.10", "3423.1");
        row("en-US", " \t+.5 ", "0.5");
        row("en-US", "7.", "7");
        row("en-US", "007", "7");
        row("en-US", "(100)", "-100");
        row("en-US", "($1,200.50)", "-1200.5");
        row("en-US", "-$5", "-5");
        row("en-US", "$ -5", "-5");
        row("en-US", "25-", "-25");
        row("en-US", "12.3 %", "0.123");
        row("en-US", "1e3", "1000");
        row("en-US", "1,000E-2", "10");
        row("en-US", "1e-999999999999", "0");
        row("en-US", "-Infinity", "-Infinity");
        row("en-US", "NaN", "NaN");
        row("de-DE", "1.234,5 €", "1234.5");
        row("de-DE", "1.5", "15");
        row("de-CH", "1'234.5", "1234.5");
        row("fr-FR", "1 234,5", "1234.5");
        row("fr-FR", "1\u202F234\u00A0567", "1234567");
        row("pt-BR", "R$ 9,90", "9.9");
        row("tr-TR", "%50", "0.5");
        for (const char* junk :
             {"",   " ",  "-",    ".",   "0x1F", "1_000", "1e",  "e5",  "1.2.3", "1.234,5", ",5", "--1", "-1-",
              "(1", "1)", "(-1)", "- 1", "1 2",  "€5",    "$5%", "inf", "nan",   "1e999",   "1f", "１"}) {
            row("en-US", junk, "refused");
        }
        row("fr-FR", "1.5", "refused");
    }

    void numbers() {
        QFETCH(QString, culture);
        QFETCH(QString, text);
        const auto number = parseNumber(text.toStdString(), Culture::named(culture));
        QTEST(number ? m::Number(*number).toString() : "refused", "expected");
    }

    void wholeNumbersAreExactAndRoundTiesToEven() {
        const Culture& culture = Culture::named("en-US");
        QCOMPARE(parseInteger("9007199254740993", culture), 9'007'199'254'740'993);
        QCOMPARE(parseInteger("-9,223,372,036,854,775,808", culture), std::numeric_limits<std::int64_t>::min());
        QVERIFY(!parseInteger("9223372036854775808", culture));
        QVERIFY(!parseInteger("NaN", culture));
        QCOMPARE(parseInteger("2.5", culture), 2);
        QCOMPARE(parseInteger("-3.5", culture), -4);
        QCOMPARE(parseInteger("2.5000000000000000000000001", culture), 3);
        QVERIFY(parseScaled("1.00005", culture, 4) == 10'000);
        QVERIFY(parseScaled("-1.00015", culture, 4) == -10'002);
        QVERIFY(!parseScaled("1e35", culture, 4));
    }

    void moments_data() {
        QTest::addColumn<QString>("culture");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* culture, const char* text, const char* expected) {
            QTest::addRow("%s '%s'", culture, text) << culture << text << expected;
        };
        for (const char* text :
             {"2020-01-31", "2020/1/31", "20200131", " 1/31/2020 ", "01-31-20", "Jan 31, 2020", "31-JAN-20",
              "31jan2020", "Friday, January 31, 2020", "2020 Jan. 31", "2020年1月31日"}) {
            row("en-US", text, "2020-01-31");
        }
        row("en-US", "3/4/49", "2049-03-04");
        row("en-GB", "3/4/50", "1950-04-03");
        row("ja-JP", "20/3/4", "2020-03-04");
        row("en-US", "March 2021", "2021-03-01");
        row("en-US", "2021-03", "2021-03-01");
        row("en-US", "2021", "2021-01-01");
        row("de-DE", "5. März 2021", "2021-03-05");
        row("de-DE", "5 Mär 2021", "2021-03-05");
        row("de-DE", "5 Oct 2021", "2021-10-05");
        row("es-ES", "mar, 5 mar 2024", "2024-03-05");
        row("ru-RU", "9 мая 2020 г.", "2020-05-09");
        row("th-TH", "31/1/2563", "2020-01-31");
        row("th-TH", "2020-01-31", "2020-01-31");
        row("en-US", "06/13/2020 01:30 +00:00", "2020-06-13 01:30:00+00:00");
        row("en-US", "6/13/2020 12:05am", "2020-06-13 00:05:00");
        row("en-US", "Jun 13 2020 3 PM", "2020-06-13 15:00:00");
        row("en-US", "15:30 13-Jun-2020", "2020-06-13 15:30:00");
        row("en-US", "20200613T013005.25-0530", "2020-06-13 01:30:05.25-05:30");
        row("en-US", "2020-06-13T01:30:05.123456789Z", "2020-06-13 01:30:05.1234568+00:00");
        row("en-US", "Sat, 13 Jun 2020 01:30:00 GMT", "2020-06-13 01:30:00+00:00");
        row("fi-FI", "13.6.2020 9.15.20", "2020-06-13 09:15:20");
        row("en-US", "7:05 PM", "19:05:00");
        for (const char* junk : {"",
                                 "epoch",
                                 "2024-01-01 junk",
                                 "31/1/2020",
                                 "2/30/2020",
                                 "2021-02-29",
                                 "0000-01-01",
                                 "1/2/2020/",
                                 "1//2/2020",
                                 "1/2/3/4",
                                 "43831",
                                 "1.5",
                                 "March",
                                 "Monday, January 31, 2020",
                                 "Jan Feb 2020",
                                 "2020-01-31 24:00",
                                 "2020-01-31 10:60",
                                 "2020-01-31 13:00 AM",
                                 "2020-01-31 10:00 +15:00",
                                 "2020-01-31 PM",
                                 "1/2/20200"}) {
            row("en-US", junk, "refused");
        }
    }

    void moments() {
        QFETCH(QString, culture);
        QFETCH(QString, text);
        QTEST(describe(readMoment(text.toStdString(), Culture::named(culture))), "expected");
    }

    void noPartOfATextIsDropped() {
        const Culture& culture = Culture::named("en-US");
        QVERIFY(parseDate("2020-01-31 00:00:00", culture));
        QVERIFY(!parseDate("2020-01-31 00:00:01", culture));
        QVERIFY(!parseDate("00:00", culture));
        QVERIFY(!parseTime("2020-01-31 10:00", culture));
        QVERIFY(!parseDateTimeZone("0001-01-01 00:00 +01:00", culture));
    }

    void quickAndGeneralRoutesAgreeOnNumbers() {
        Chance chance;
        int accepted = 0;
        for (int i = 0; i < 100'000; ++i) {
            const Culture& culture = chance.culture();
            std::string text = chance.pick({"", "", "-", "+"}) + chance.digits(21);
            text += chance.below(2) == 0 ? chance.pick({".", ","}) + chance.digits(7) : "";
            text += chance.below(6) == 0 ? chance.pick({"e", "E-", "e+"}) + chance.digits(3) : "";
            text = chance.damaged(text);
            const auto digits = parseDigits(text, culture);
            const bool finite = digits && std::isfinite(digits->toDouble());
            const auto whole = digits ? digits->scaled(0) : std::nullopt;
            const bool fits = whole && *whole == std::int64_t(*whole);
            const bool agree =
                parseNumber(text, culture) == (finite ? std::optional(digits->toDouble()) : std::nullopt) &&
                parseInteger(text, culture) == (fits ? whole : std::nullopt) &&
                parseScaled(text, culture, 4) == (digits ? digits->scaled(4) : std::nullopt);
            QVERIFY2(agree, context(text, culture));
            accepted += finite ? 1 : 0;
        }
        QVERIFY(accepted > 50'000);
    }

    void quickAndGeneralRoutesAgreeOnDatesAndTimes() {
        Chance chance;
        int accepted = 0;
        for (int i = 0; i < 50'000; ++i) {
            const Culture& culture = chance.culture();
            const std::string mark = chance.pick({"-", "-", "/", "/", ".", ""});
            const std::string year = chance.below(4) == 0 ? chance.number(100, 2) : chance.number(10'000, 4);
            const std::string rest = chance.number(14, 2) + mark + chance.number(chance.below(2) == 0 ? 14 : 33, 2);
            std::string time = chance.number(26, 2) + ":" + chance.number(62, 2);
            time += chance.below(3) > 0 ? ":" + chance.number(62, 2) + chance.pick({"", "", ".5", ".99999999"}) : "";
            time = chance.damaged(time + chance.pick({"", "", " AM", " PM"}));
            std::string text = chance.below(2) == 0 ? year + mark + rest : rest + mark + year;
            if (chance.below(3) > 0) {
                text +=
                    chance.pick({" ", "T"}) + time + chance.pick({"", "", "Z", " Z", "+02:00", " -0530", "-8", " "});
            }
            text = chance.damaged(text);
            const auto general = readMoment(text, culture);
            if (const auto quick = readPlainMoment(text, culture)) {
                QVERIFY2(describe(quick) == describe(general), context(text, culture));
                ++accepted;
            }
            const auto ticksOf = [](std::optional<m::DateTime> moment) { return moment ? moment->ticks : -1; };
            QVERIFY2(ticksOf(parseDateTime(text, culture)) == (general ? ticksOf(general->toDateTime()) : -1),
                     context(text, culture));
            const auto alone = readTimeOfDay(time, culture);
            QVERIFY2(describe(Moment{parseDate(text, culture)}) ==
                         describe(Moment{general ? general->toDate() : std::nullopt}),
                     context(text, culture));
            QVERIFY2(describe(Moment{{}, parseTime(time, culture)}) ==
                         describe(Moment{{}, alone ? alone->toTime() : std::nullopt}),
                     context(time, culture));
        }
        QVERIFY(accepted > 8000);
    }

    void everyCultureReadsWhatItWrites() {
        Chance chance;
        for (int i = 0; i < 3000; ++i) {
            const Culture& culture = chance.culture();
            const Moment moment{m::Date{m::unixEpochDay + chance.below(25'000)},
                                m::Time{chance.below(86'400) * m::ticksPerSecond}};
            for (const char* format : {"G", "F", "O"}) {
                const QString text = formatMoment(moment, format, culture);
                const QByteArray where = context(text.toStdString(), culture);
                QVERIFY2(describe(readMoment(text.toStdString(), culture)) == describe(moment), where);
                QVERIFY2(describe(readFormattedMoment(text, format, culture)) == describe(moment), where);
            }
            const double amount = (chance.below(2'000'000'000) - 1'000'000'000) / 100.0;
            for (const char* format : {"", "N", "C2", "E10"}) {
                const std::string text = formatNumber(amount, format, culture).toStdString();
                QVERIFY2(parseNumber(text, culture) == amount, context(text, culture));
            }
        }
    }

    void threadsShareOneCulture() {
        std::array<const Culture*, 4> found{};
        {
            std::vector<std::jthread> threads;
            for (const Culture*& culture : found) {
                threads.emplace_back([&culture] { culture = &Culture::named("SL-si"); });
            }
        }
        QCOMPARE(std::ranges::count(found, &Culture::named("sl-SI")), 4);
        QCOMPARE(found[0]->name(), "sl-SI");
    }
};

const bool registered = test::registerSuite<ParseTest>();

} // namespace
} // namespace millrace::text

#include "parse_test.moc"
