//! Signatures, candidates and exact similarities for columns of texts.

use arrow_array::builder::{LargeListBuilder, UInt64Builder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type, UInt64Type};
use arrow_array::{
    FixedSizeBinaryArray, Float64Array, Int32Array, Int64Array, LargeListArray, PrimitiveArray, UInt8Array, make_array,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::index::numbers;
use super::text::{Column, column, strings};
use crate::duplicates::{
    self, BINS, MIN_SHINGLES, SHINGLE_WORDS, SKETCH_BYTES, Search, Signature, Sketch, shingle_set,
};

/// For the texts that are long enough, give their rows, fingerprints, sketches, and all their band keys in a row.
#[pyfunction]
fn sign_texts(py: Python<'_>, texts: Column, band_width: usize) -> PyResult<(Column, Column, Column, Column)> {
    if !(1..=BINS).contains(&band_width) {
        return Err(PyValueError::new_err(format!("a band has from 1 to {BINS} values")));
    }
    let texts = strings(texts)?;
    Ok(py.detach(|| {
        let (mut rows, mut fingerprints, mut sketches, mut keys) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (row, text) in texts.iter().enumerate() {
            if let Some(signature) = text.and_then(Signature::of) {
                rows.push(row as i32);
                fingerprints.push(signature.fingerprint as i64);
                sketches.extend(signature.sketch());
                keys.extend(signature.band_keys(band_width).map(|key| key as i64));
            }
        }
        (
            column(Int32Array::from(rows)),
            column(Int64Array::from(fingerprints)),
            column(FixedSizeBinaryArray::new(SKETCH_BYTES as i32, sketches.into(), None)),
            column(Int64Array::from(keys)),
        )
    }))
}

/// Give the row, the earlier row and the agreement of each pair of sketches that is worth an exact comparison.
#[pyfunction]
fn find_candidates(
    py: Python<'_>,
    keys: Column,
    rows: Column,
    sketches: Column,
    search: (usize, u8, u8, usize, usize),
) -> PyResult<(Column, Column, Column)> {
    let (keys, rows) = (numbers::<Int64Type>(keys)?, numbers::<Int32Type>(rows)?);
    let sketches = make_array(sketches.0);
    let read = |bytes: Option<&[u8]>| Some(Sketch::from_bytes(bytes?.try_into().ok()?));
    let sketches: Option<Vec<Sketch>> =
        sketches.as_fixed_size_binary_opt().and_then(|all| all.iter().map(read).collect());
    let sketches = sketches.ok_or_else(|| PyTypeError::new_err("expected an array of sketches"))?;
    let (reach, least_agreement, usual_agreement, earliest, closest) = search;
    let search = Search { reach, least_agreement, usual_agreement, earliest, closest };
    Ok(py.detach(|| {
        let entries = keys.iter().zip(&rows).map(|(&key, &row)| (key as u64, row as u32)).collect();
        let found = duplicates::find_candidates(entries, &sketches, search);
        (
            column(Int32Array::from_iter_values(found.iter().map(|pair| pair.text as i32))),
            column(Int32Array::from_iter_values(found.iter().map(|pair| pair.earlier as i32))),
            column(UInt8Array::from_iter_values(found.iter().map(|pair| pair.agreement))),
        )
    }))
}

/// Give each text's distinct shingles in ascending order.
#[pyfunction]
fn shingle_sets(py: Python<'_>, texts: Column) -> PyResult<Column> {
    let texts = strings(texts)?;
    Ok(py.detach(|| {
        let mut sets = LargeListBuilder::new(UInt64Builder::new());
        for text in &texts {
            sets.values().append_slice(&shingle_set(text.unwrap_or_default()));
            sets.append(true);
        }
        column(sets.finish())
    }))
}

struct Sets(LargeListArray, PrimitiveArray<UInt64Type>);

impl Sets {
    fn of(column: Column) -> PyResult<Self> {
        let sets = make_array(column.0);
        let read = |sets: &LargeListArray| Some(Self(sets.clone(), sets.values().as_primitive_opt()?.clone()));
        sets.as_list_opt().and_then(read).ok_or_else(|| PyTypeError::new_err("expected sets of shingles"))
    }

    fn get(&self, row: i32) -> &[u64] {
        let offsets = &self.0.value_offsets()[row as usize..];
        &self.1.values()[offsets[0] as usize..offsets[1] as usize]
    }
}

/// Give the similarity of `sets[rows[i]]` and `others[other_rows[i]]` for each i.
#[pyfunction]
fn jaccard(py: Python<'_>, sets: Column, rows: Column, others: Column, other_rows: Column) -> PyResult<Column> {
    let (sets, others) = (Sets::of(sets)?, Sets::of(others)?);
    let (rows, other_rows) = (numbers::<Int32Type>(rows)?, numbers::<Int32Type>(other_rows)?);
    Ok(py.detach(|| {
        let pairs = rows.iter().zip(&other_rows);
        let found = pairs.map(|(&row, &other)| duplicates::jaccard(sets.get(row), others.get(other)));
        column(Float64Array::from_iter_values(found))
    }))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BINS", BINS)?;
    module.add("MIN_SHINGLES", MIN_SHINGLES)?;
    module.add("SHINGLE_WORDS", SHINGLE_WORDS)?;
    module.add_function(wrap_pyfunction!(sign_texts, module)?)?;
    module.add_function(wrap_pyfunction!(find_candidates, module)?)?;
    module.add_function(wrap_pyfunction!(shingle_sets, module)?)?;
    module.add_function(wrap_pyfunction!(jaccard, module)?)
}
