import numpy as np
import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.formats.prices import read_prices


def read(tmp_path, text, **options):
    path = tmp_path / "it's a stock.csv"
    path.write_text(text)
    prices = read_prices(path, **options)
    return dict(zip(np.datetime_as_string(prices.dates), prices.closes, strict=True))


# Counted, and copied from the first and last rows, with zcat, grep and wc.
@pytest.mark.parametrize(
    ("name", "days", "first", "last"),
    [
        ("AAPL_nasdaq_dollar.csv.gz", 2518, ("2010-03-01", 29.8557), ("2020-02-28", 273.36)),
        ("AGK.L_yahoo_old_newest_first.csv.gz", 1031, ("2013-02-25", 1639.732), ("2017-02-09", 1018)),
        ("BARC.L_yahoo_null_rows.csv.gz", 5454, ("1998-07-01", 129.429138), ("2019-11-01", 167.179993)),
        ("FTSE100_index_investing_com.csv.gz", 1515, ("2020-01-02", 7604.30), ("2025-12-31", 9931.38)),
        ("GSK.L_2000_2015.csv", 4163, ("2000-01-03", 889.114), ("2015-12-31", 1373)),
        ("LLOY.L_2000_2015.csv", 4162, ("2000-01-03", 192.212), ("2015-12-31", 73.07)),
        (
            "LLOY.L_yfinance_multiheader.csv.gz",
            2649,
            ("2015-01-02", 75.84730529785156),
            ("2025-06-27", 76.62000274658203),
        ),
    ],
)
def test_real_downloads(real_data, name, days, first, last):
    prices = read_prices(real_data / "prices" / name)
    assert len(prices.closes) == days
    assert [(str(prices.dates[at]), prices.closes[at]) for at in (0, -1)] == [first, last]
    assert (np.diff(prices.dates).astype(int) > 0).all()


@pytest.mark.parametrize(
    "text",
    [
        "Date,Close\n2020-02-12,1200.5\n2020-02-13,7\n",
        "2020-02-12,1200.5\n2020-02-13,7\n",
        "Date,Close,Adj Close\n2020-02-13,1,7\n2020-02-14,null,null\n2020-02-12,1,1200.5\n",
        "Date, Close/Last, Volume\r\n02/13/2020, $7, 20200101\r\n02/12/2020, $1200.5, 20200102\r\n",
        '\ufeff"Date","Price","Vol."\n"Feb 13, 2020","7.00","1M"\n"Feb 12, 2020","1,200.50","2M"\n',
        "Price,Close,High\nTicker,A,A\nDate,,\n2020-02-12,1200.5,1\n2020-02-13,7,1\n",
        "Ticker,A,A\nPrice,Open,Close\nDate,,\n2020-02-12,1,1200.5\n2020-02-13,1,7\n",
        "Datum;Schluss\n12.02.2020;1.200,5\n13.02.2020;7\n",
        "Date,Open,Close\n2020-02-12 00:00:00-05:00,1,1200.5\n2020-02-13 00:00:00-05:00,1,7\n",
        "Prev Close,Close,Date\n1,1200.5,12-Feb-20\n1,7,13-Feb-20\n1,7,13-Feb-20\n",
        "Index,A.Close,A.Adjusted\n20200212,1,1200.5\n20200213,1,7\n",
    ],
)
def test_layouts_give_the_same_closes_oldest_first(tmp_path, text):
    assert list(read(tmp_path, text).items()) == [("2020-02-12", 1200.5), ("2020-02-13", 7)]


def test_ambiguous_dates_need_the_setting(tmp_path):
    text = "Date,Close\n01/01/2020,1\n01/02/2020,2\n"
    with pytest.raises(GenewinnowError, match=r"line 3.*2020-02-01 or 2020-01-02.*eddie\.date_order"):
        read(tmp_path, text)
    assert read(tmp_path, text, date_order="day_first")["2020-02-01"] == 2
    assert read(tmp_path, text, date_order="month_first")["2020-01-02"] == 2


def test_the_user_may_choose_the_column(tmp_path):
    assert read(tmp_path, "Date,Close,Adj Close\n2020-01-02,5,4\n", column="close") == {"2020-01-02": 5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Close\n2020-01-02,1\n2020-01-03,1\n2020-02-30,2\n", "line 4.*'2020-02-30' is not a date"),
        ("Date,Close\n13/01/2020,1\n01/14/2020,2\n", "line 3.*another order"),
        ("Date,Close\n15/12/30,1\n15/12/31,2\n16/01/04,3\n", "two-digit years"),
        ("Date,Close\n2020-01-02,1\n2020-01-02,2\n", "line 3.*another price on line 2"),
        ("Date,Close\n2020-01-02,1\n2020-01-03,0\n", "line 3.*not positive"),
        ("Date,Close\n2020-01-02,1\n2020-01-03,1O\n", "line 3.*not a number"),
        ("Date,Close\n2020-01-02,null\n", "dates but no prices"),
        ("Price,Close,Close\nTicker,A,B\nDate,,\n2020-01-02,1,2\n", r"eddie\.price_column"),
        ("Day,Close\n1,5\n2,6\n", "no column of dates"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(GenewinnowError, match=message):
        read(tmp_path, text)
