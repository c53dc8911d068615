"""Spike trains and tables, as people save them."""

import warnings
from fractions import Fraction as F

import numpy as np
import pytest

import prover
from prover import InputError
from prover.formats import tables, trains

ROWS = ((1, F(1, 2)), (0, 1), (F(-5, 4), 0))
SAVED = {
    "plain": "1,0.5\n0,1\n-1.25,0\n",
    "fractions": "1,1/2\n0,1\n-5/4,0",
    "header": "x0,x1\n1,0.5\n0,1\n-1.25,0\n",
    "swapped header": "X1,X0\n0.5,1\n1,0\n0,-1.25\n",
    "windows": "\ufeffleft;right\r\n1;0,5\r\n\r\n;\r\n0;1\r\n-1,25;0\r\n",
    "quoted commas": '1,"0,5"\n0,1\n"-1,25",0\n',
    "title": "Run 7, Monday, lab\n\nleft,right\n1,0.5\n0,1\n-1.25,0\n",
    "tabs": "1\t0.5\t\n0\t1\t\n-1.25\t0\t\n",
    "savetxt": "# a b\n1.000e+00 5.000e-01\n0.000e+00 1.000e+00\n-1.250e+00 0.000e+00\n",
    "pandas": ",0,1\n0,1.0,0.5\n1,0.0,1.0\n2,-1.25,0.0\n",
    "remarks": "x0,x1,remarks\n1,0.5,checked\n0,1,\n-1.25,0,fine\n",
    "pandas without its index": "0,1\n1.0,0.5\n0.0,1.0\n-1.25,0.0\n",
    "pandas, read and saved again": ",Unnamed: 0,0,1\n0,7,1,0.5\n1,2,0,1\n2,2,-1.25,0\n",
    "rounded times": "Time [ms],0,1\n0.33,1,0.5\n0.67,0,1\n1,-1.25,0\n",
    "savetxt header": "# t x1 x0\n0 0.5 1\n1 1 0\n2 0 -1.25\n",
    "first remark empty": "x1,x0,remarks\n0.5,1,\n1,0,fine\n0,-1.25,\n",
    "two letters": "y0,x1\n1,0.5\n0,1\n-1.25,0\n",
    "step column": "t,a,b\n1,TRUE,0.5\n2,FALSE,1\n3,-1.25,0\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, width):
        (path := tmp_path / "x.csv").write_bytes(text.encode())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return trains.load(path, width)

    return read


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_train_reads_the_same_however_it_was_saved(read, text):
    assert read(text, 2) == ROWS


def test_single_columns_and_column_numbers(read):
    assert read("1\n0,5\n0\n", 1) == ((1,), (F(1, 2),), (0,))
    assert read("0,1,2\n1,0,1\n", 3) == ((1, 0, 1),)
    assert read("0,1\nTrue,False\n", 2) == ((1, 0),)
    assert read("False,True\nTrue,False\n", 2) == ((0, 1), (1, 0))
    assert read("0\n0.5\n1.0\n", 1) == ((0,), (F(1, 2),), (1,))
    assert read("0,1,2\n1/2,1,0\n", 3) == ((0, 1, 2), (F(1, 2), 1, 0))
    assert read('""" A title """\n\nx0\n \n1\n', 1) == ((1,),)


@pytest.mark.parametrize("first", [(0, 1), (1, 2)])
def test_a_first_step_that_may_number_the_columns_is_kept_and_told(first, tmp_path):
    trains.save([first, (1, 0)], path := tmp_path / "MY SPIKES.CSV")
    with pytest.warns(UserWarning, match="MY SPIKES.CSV: line 1 is read as a step"):
        assert trains.load(path, 2) == (first, (1, 0))


@pytest.mark.parametrize(
    ("text", "width", "cause"),
    [
        ("1,0,1\n0,1,1\n", 2, "transposed"),
        ("1,0\n0,1\n", 3, "wrong width"),
        ("1,0\n0,1\n", 1, "wrong width.*decimal marks"),
        ("1,0\n0,nan\n", 2, "line 2: 'nan' is not a number"),
        ("NaN,NaN\n0,1\n", 2, "line 1: 'NaN'"),
        ("#DIV/0!,1\n0,1\n", 2, "line 1: '#DIV/0!'"),
        ("#N/A\n1\n", 1, "line 1: '#N/A'"),
        ("1,O\n0,1\n", 2, "line 1: 'O'"),
        ("1,0,1\n0,,1\n", 3, "line 2: a cell is empty"),
        ('x0\n1\n""\n1\n', 1, "line 3: a cell is empty"),
        ("1,0\n0\n1,1\n", 2, "line 2: 1 cells"),
        ("0,1,2\n3,4,5\n", 3, "column numbers or a step"),
        ('"1,250",0\n', 2, "decimal or thousands"),
        ("1.5;0,5\n", 2, "one decimal mark"),
        ("1.250;0\n", 2, "decimal or thousands"),
        ("time,neuron\n0,3\n1,0\n5,1\n", 1, "line 4: time 5 is out of step"),
        ("t,x0\n2,1\n1,0\n", 1, "line 3: time 1 is out of step"),
        ("0,1,1\n1,0,0\n2,1,0\n", 2, "first column counts the rows"),
        ("1,0,start\n0,1\n", 2, "line 1: 'start'"),
        ("1 0\n0,1\n1,1\n", 2, "line 1: '1 0'"),
        ("1,0\n0,1\n1\n", 1, "wrong width"),
        ("x0,x1\n", 2, "no row of numbers"),
        ("\n\n", 2, "empty"),
    ],
)
def test_a_doubtful_train_names_the_cause(read, text, width, cause):
    with pytest.raises(InputError, match=cause):
        read(text, width)


def test_arrays_round_trip_and_never_unpickle(tmp_path):
    trains.save(ROWS, path := tmp_path / "x.npy")
    assert trains.rows(trains.load(path, 2)) == ROWS
    with pytest.raises(InputError, match="1/3 is not a float64"):
        trains.save([[F(1, 3)]], path)
    np.save(path, np.array([{}], dtype=object))
    with pytest.raises(InputError, match="not a whole"):
        trains.load(path)
    np.save(path, np.array([[0, 1], [np.nan, 0]]))
    with pytest.raises(InputError, match="step 2, channel 0 is NaN"):
        trains.load(path)


PARITY = "x0,prev0,y0\n0,0,0\n1,0,1\n0,1,1\n1,1,0\n"


@pytest.mark.parametrize(
    "text",
    [
        "Parity\n\nX0; Prev_0; Y0\n0;0;0\n1;0;1\n;;\n0;1;1\n1,0;1;0\n",
        "# x0 prev0 y0\n0 0 0\n1 0 1\n0 1 1\n1 1 0\n",
        ",y0,x0,prev0\n0,0,0,0\n1,1,1,0\n2,1,0,1\n3,0.0,1,1\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert tables.loads(text) == tables.loads(PARITY)


def test_a_table_with_t_ends_there_and_needs_only_reachable_cases():
    table = tables.loads("t,x0,prev0,y0\n1,-,0,1\n2,0,1,0\n2,1,1,1\n")
    assert (table.T, table(2, [1], [1])) == (2, (1,))
    net = prover.build("binary-causal", spec=table)
    assert prover.equiv(net, table).verdict == "proved"
    with pytest.raises(InputError, match="step 2"):
        prover.equiv(net, table, steps=3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PARITY.replace("1,1,0\n", ""), "no row covers the reachable case prev=1 x=1"),
        (PARITY + "-,1,1\n", "two rows disagree: x=1 prev=1 y=0 and x=- prev=1 y=1"),
        ("t,x0,y0\n1,-,0\n3,-,0\n", "reachable case t=2"),
        ("x0,prev0,y0\n-,0,-\n", "prev feeds back"),
        ("x0,y0\n-,-\n", "constrains no output"),
        ("t,x0,y0\n0,-,1\n", "line 2: t counts steps from 1"),
        ("t,x0,y0\n2000000,-,1\n", "past the limit"),
        ("x0,y0\n2,1\n", "line 2: '2' is not 0, 1 or -"),
        ("x0,x2,y0\n0,0,0\n", "x1 is missing"),
        ("x0,prev1,y0\n0,0,0\n", "prev1 has no output"),
        ("x0,prv0,y0\n-,0,0\n", "unknown column 'prv0'"),
        ("2,-,1\nt,x0,y0\n1,-,0\n", "line 1: a row above the header"),
        ("0,1\n1,0\n", "no header"),
    ],
)
def test_a_faulty_table_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        tables.loads(text)
