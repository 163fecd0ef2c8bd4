"""What every pass needs: types, builders, navigation and the pass machinery."""
